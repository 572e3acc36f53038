import pytest

from tests.triggers.builtin.board import Board


@pytest.fixture
def board(lab):
    return Board(lab)
