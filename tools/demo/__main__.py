"""`make demo`: every part, for real, in a private session that is gone afterwards."""

from tools.lab import Lab

from . import broker, push, relay, shade, triggers
from .stage import Stage


def main():
    with Lab() as lab:
        stage = Stage(lab)
        for part in (broker, triggers, push, relay, shade):
            part.show(stage)


if __name__ == "__main__":
    main()
