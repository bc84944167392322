# Each target installs what it lacks on Debian or Ubuntu, and builds under build/.

# A regular expression for the names of test files: make test FILTER=plot
FILTER =
# Some of the linters, or of the matrix's cells, in place of all: make matrix ONLY="r-4.1 clang"
ONLY =
SECONDS = 600
export FILTER

.PHONY: demo test lint check bench soak core fuzz matrix docs clean

demo:
	@dev/run.sh demo Rscript inst/examples/demo.R

test:
	@dev/run.sh test Rscript dev/test.R "$$FILTER"

lint:
	@dev/lint.sh $(ONLY)

check:
	@dev/check.sh

bench:
	@dev/run.sh bench Rscript bench/run.R

soak:
	@dev/run.sh test dev/soak.sh $(SECONDS)

core:
	@dev/run.sh core
	@$(MAKE) -j$$(nproc) -C tests/core

fuzz:
	@dev/run.sh core
	@$(MAKE) -C tests/core fuzz

matrix:
	@dev/matrix.sh $(ONLY)

docs:
	@dev/run.sh docs Rscript -e 'roxygen2::roxygenise(load_code = "source")'

clean:
	rm -rf build dev/node_modules
