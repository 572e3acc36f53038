from .text_field import Drafts

__all__ = ["Drafts"]
