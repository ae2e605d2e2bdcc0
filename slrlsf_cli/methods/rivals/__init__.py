"""The methods that others published, as their programs compute them, and two baselines."""
