# Each target works on a bare machine. ARGS goes to the program that the target runs.
SHELL := bash
IMAGE ?= renderpool:dev
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: run test cluster image bench soak

run:
	@scripts/tools.sh render
	@exec node --disable-warning=ExperimentalWarning cli/main.ts serve $(ARGS)

test:
	@scripts/tools.sh render cluster test
	npm run lint
	npm run types
	npm test -- $(ARGS)

cluster:
	@scripts/tools.sh render cluster
	@exec node test/cluster/up.ts $(ARGS)

image:
	@command -v docker >/dev/null || { echo 'Install Docker: https://docs.docker.com/get-docker/' >&2; exit 1; }
	docker build --tag $(IMAGE) $(ARGS) .

bench:
	@scripts/tools.sh render cluster test
	npm run bench -- $(ARGS)

soak:
	@scripts/tools.sh render test
	npm run soak -- $(ARGS)
