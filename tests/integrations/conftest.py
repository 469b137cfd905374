import pytest

from hedgemeter import integrations
from tests.integrations.board import Board


@pytest.fixture
def board(monkeypatch):
    """Takes the place of Label Studio behind the routes and the command."""
    board = Board()
    monkeypatch.setitem(integrations.TOOLS, "label-studio", lambda settings: board)
    return board
