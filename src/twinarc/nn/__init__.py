"""The torch networks.

Shapes name their axes: ``batch``, ``piece``, ``node`` (the root, then the words), ``width``.
Arc matrices are ``[batch, dependent, head]``. A ``mask`` is true where there is no padding,
and ``None`` when there is none at all.
"""
