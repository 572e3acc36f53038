.PHONY: demo test lint test-nix test-vm bench soak setup

demo: setup
	@scripts/run python -m tests.demo

test: setup
	scripts/run pytest
	scripts/run --root pytest tests/privileged

lint: setup
	scripts/lint

test-nix: setup
	tests/nix/run $(NIXPKGS)

test-vm: setup
	tests/vm/run

bench: setup
	tests/bench/run $(PARTS)

soak: setup
	tests/soak/run $(or $(EVENTS),5000) $(SEED)

setup:
	@scripts/setup
