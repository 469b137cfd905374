"""Ids as bytes that sort like their text.

An id from a request may be any string, even one with half a surrogate pair.
"""


def encode_name(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def decode_name(name: bytes) -> str:
    return name.decode(errors="surrogatepass")
