"""The Python client. It shares the schemas, the errors and the rule with the service."""

from hedgemeter.client.client import Client
from hedgemeter.client.connection import Unauthorized, UnexpectedReply
from hedgemeter.client.presentation import ReadableAdvice
from hedgemeter.client.study import Study, TimedOut

__all__ = ["Client", "ReadableAdvice", "Study", "TimedOut", "Unauthorized", "UnexpectedReply"]
