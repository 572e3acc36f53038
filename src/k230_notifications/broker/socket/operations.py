"""Moved to requests.py."""

from .requests import Operations as Operations
from .requests import Reply as Reply
