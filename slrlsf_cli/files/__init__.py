"""Any file in or out, whether it holds data or an artifact."""
