"""The method. It uses numpy and the standard library, and does no I/O."""
