.PHONY: install uninstall deb demo test test-fast lint test-nix test-vm bench soak setup

install:
	@packaging/install

uninstall:
	@packaging/install --remove

deb:
	@packaging/build-deb

demo: setup
	@scripts/run python -m tools.demo

test: setup
	scripts/run pytest --numprocesses=3 --dist=worksteal
	scripts/run --root pytest tests/privileged

test-fast: setup
	scripts/run pytest --numprocesses=2 -m "not server"

lint: setup
	scripts/lint

test-nix: setup
	tests/nix/run $(NIXPKGS)

test-vm: setup
	tests/vm/run

bench: setup
	tools/bench/run $(PARTS)

soak: setup
	tools/soak/run $(or $(EVENTS),5000) $(SEED)

setup:
	@scripts/setup
