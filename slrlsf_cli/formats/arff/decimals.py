"""Bulk conversion of tokens to floats, each rounded exactly as `float` would."""

import numpy as np

from ...arrays import Array
from .tokens import Tokens

EXACT_DIGITS = 15
_POWERS = 10.0 ** np.arange(23)
"""The powers of ten that a float holds exactly."""
_WHOLE_POWERS = 10 ** np.arange(9, dtype=np.uint64)
_MOST_MANTISSA = 1.8e19
_SPLITTER = 2.0**27 + 1


def decimals(tokens: Tokens, starts: Array, lengths: Array) -> tuple[Array, Array]:
    """The values, and which tokens were converted. The rest is for `float`, such as an integer with a leading zero."""
    short = lengths <= EXACT_DIGITS
    if short.all():
        return _short(tokens, starts, lengths)
    values, done = np.empty(len(starts)), np.empty(len(starts), bool)
    for which, convert in ((np.flatnonzero(short), _short), (np.flatnonzero(~short), _long)):
        values[which], done[which] = convert(tokens, starts[which], lengths[which])
    return values, done


def _short(tokens: Tokens, starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Up to 15 digits make an exact integer, and one division by an exact power of ten rounds it (Clinger, 1990)."""
    size = lengths.astype(np.uint8)
    longest = int(size.max(initial=0))
    # Each further byte costs a pass over all tokens, so a few longer ones are done apart.
    usual = next((k for k in range(1, longest) if 8 * np.count_nonzero(size > k) < len(size)), longest)
    first = tokens.bytes_at(starts)
    negative = first == ord("-")
    mantissa = np.zeros(len(starts))
    n_digits, n_points, after_point = np.zeros((3, len(starts)), np.uint8)
    for k in range(usual):
        byte = tokens.bytes_at(starts, k) * (size > k)
        digit = byte - np.uint8(ord("0"))
        is_digit = (digit < 10).view(np.uint8)
        mantissa *= is_digit * np.uint8(9) + np.uint8(1)
        mantissa += digit * is_digit
        n_digits += is_digit
        after_point += is_digit & n_points
        n_points += byte == ord(".")
    done = (n_digits + n_points + negative == size) & (n_points <= 1) & (n_digits > 0)
    done &= ~((first == ord("0")) & (n_points == 0) & (size > 1))
    mantissa /= _POWERS.take(after_point)
    mantissa *= 1 - 2 * negative.view(np.int8)
    if usual < longest:
        longer = np.flatnonzero(size > usual)
        mantissa[longer], done[longer] = _short(tokens, starts[longer], lengths[longer])
    return mantissa, done


def _long(tokens: Tokens, starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Numbers as programs print them in full: a point, up to 19 significant digits, and perhaps e-05 or the like."""
    negative = tokens.bytes_at(starts) == ord("-")
    ends = starts + lengths
    starts = starts + negative
    exponent, ends = _exponents(tokens, ends)
    n_whole = (tokens.packed(starts, np.full(len(starts), 8))[:, None].view(np.uint8) == ord(".")).argmax(axis=1)
    whole = tokens.integers(starts, n_whole)
    place = starts + n_whole + 1
    n_fraction = ends - place
    done = (tokens.bytes_at(place - 1) == ord(".")) & (whole >= 0) & (n_fraction > 0) & (n_fraction <= 24)

    mantissa, estimate = whole.view(np.uint64), whole.astype(float)
    for offset in (0, 8, 16):
        count = np.clip(n_fraction - offset, 0, 8)
        digits = tokens.integers(place + offset, count)
        done &= digits >= 0
        mantissa = mantissa * _WHOLE_POWERS.take(count) + digits.view(np.uint64)
        estimate = estimate * _POWERS.take(count) + digits
    scale = n_fraction - exponent
    done &= (estimate < _MOST_MANTISSA) & (scale >= 0) & (scale < len(_POWERS))
    values, certain = _quotients(mantissa * done, _POWERS.take(scale * done))
    return values * (1 - 2 * negative.view(np.int8)), done & certain


def _exponents(tokens: Tokens, ends: Array) -> tuple[Array, Array]:
    """Those with a sign and two digits, and where each token ends without one."""
    exponent = np.zeros(len(ends), int)
    marked = np.flatnonzero(tokens.bytes_at(ends - 4) | 0x20 == ord("e"))
    sign, size = tokens.bytes_at(ends[marked] - 3), tokens.integers(ends[marked] - 2, np.full(len(marked), 2))
    sound = ((sign == ord("+")) | (sign == ord("-"))) & (size >= 0)
    exponent[marked] = np.where(sign == ord("-"), -size, size) * sound
    ends = ends.copy()
    ends[marked[sound]] -= 4
    return exponent, ends


def _quotients(mantissa: Array, power: Array) -> tuple[Array, Array]:
    """Of integers too long for a float, by a division and its exact remainder (Dekker, 1971).

    Also whether the result is far enough from halfway between two floats to be sure of its rounding.
    """
    high = mantissa.astype(float)
    low = (mantissa - high.astype(np.uint64)).view(np.int64)
    quotient = high / power
    product = quotient * power
    (q_high, q_low), (p_high, p_low) = _halves(quotient), _halves(power)
    lost = ((q_high * p_high - product) + q_high * p_low + q_low * p_high) + q_low * p_low
    correction = ((high - product) - lost + low) / power
    values = quotient + correction * (1 + 1e-9)
    return values, values == quotient + correction * (1 - 1e-9)


def _halves(values: Array) -> tuple[Array, Array]:
    scaled = values * _SPLITTER
    high = scaled - (scaled - values)
    return high, values - high
