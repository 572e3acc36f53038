"""Moved to requests.py."""

from .requests import Peer as Peer
