# Tests of the C core, without R. `make` runs them; `make TESTS=asan/test_ring` runs some.
# `make fuzz FUZZ_SECONDS=600` runs each fuzz target for that long; TARGETS="elf rds" chooses.

CC = clang
BUILD = ../../build/core
SRC = ../../src
ARCH := $(shell uname -m)
R_HOME := $(shell R RHOME)
R_INCLUDE := $(shell R CMD config --cppflags)

CPPFLAGS = -I$(SRC) -I../../inst/include -D_GNU_SOURCE -DR_NO_REMAP $(R_INCLUDE:-I%=-isystem%)
CFLAGS = -std=gnu11 -g1 -gdwarf-4 -Wall -Wextra -MMD -MP -fPIC -fvisibility=hidden
LDFLAGS = -Wl,-z,now -Wl,--as-needed -Wl,--gc-sections
LDLIBS = -lunwind-$(ARCH) -ldw -lelf -lstdc++ -ldl -lrt -lm -pthread

# The core is built once for each flavour.
FLAVOURS = plain asan tsan fuzz
plain_FLAGS = -O2 -ffunction-sections -fdata-sections
asan_FLAGS = -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
tsan_FLAGS = -O1 -fsanitize=thread
fuzz_FLAGS = $(asan_FLAGS) -fsanitize=fuzzer

FOREIGN = %_none.c $(filter-out %_$(ARCH).c,%_x86_64.c %_aarch64.c)
sources = $(filter-out $(FOREIGN),$(wildcard $(1:%=$(SRC)/%/*.c)))
plain_SOURCES = $(call sources,arch base control heap record rstack sampler unwind)
tsan_SOURCES = $(plain_SOURCES)
asan_SOURCES = $(plain_SOURCES) $(SRC)/merge/shares.c
fuzz_SOURCES = $(plain_SOURCES) $(call sources,formats merge symbols) $(SRC)/call_formats_rds.c

CONCURRENT = table ring sampler regions heap
TESTS = $(patsubst %,asan/test_%,base trie shares stacks waits $(CONCURRENT)) \
  $(CONCURRENT:%=tsan/test_%) plain/test_tally plain/test_cold plain/test_signal_safety
ifeq ($(ARCH),x86_64)
TESTS += asan/test_cfi_x86_64 plain/test_walk_x86_64
endif
TARGETS ?= $(patsubst fuzz_%.c,%,$(wildcard fuzz_*.c))
FUZZ_SECONDS ?= 60

.PHONY: test fuzz
.SECONDARY:
.SUFFIXES:

FIXTURES = $(foreach cc,gcc clang,$(patsubst %,$(BUILD)/fixtures/calls-$(cc)-%.so,O0 O2 fp)) \
  $(BUILD)/fixtures/blocks.so

test: $(TESTS:%=$(BUILD)/%) $(FIXTURES)
	@./run.sh $(BUILD) $(TESTS)

define flavour
$(BUILD)/$1/src/%.o: $(SRC)/%.c
	@mkdir -p $$(@D)
	@$$(CC) $$(CPPFLAGS) $$(CFLAGS) $$($1_FLAGS) -c $$< -o $$@
$(BUILD)/$1/%.o: %.c
	@mkdir -p $$(@D)
	@$$(CC) $$(CPPFLAGS) $$(CFLAGS) $$($1_FLAGS) -c $$< -o $$@
$(BUILD)/$1/core.a: $($1_SOURCES:$(SRC)/%.c=$(BUILD)/$1/src/%.o)
	@rm -f $$@ && ar qcs $$@ $$^
$(BUILD)/$1/test_%: $(BUILD)/$1/test_%.o $(BUILD)/$1/check.o $(BUILD)/$1/core.a
	@$$(CC) $$($1_FLAGS) $$(LDFLAGS) $$(filter %.o,$$^) $$(filter %.a,$$^) $$(LDLIBS) -o $$@
endef
$(foreach name,$(FLAVOURS),$(eval $(call flavour,$(name))))

$(CONCURRENT:%=$(BUILD)/tsan/test_%): $(BUILD)/tsan/tsan.o
$(BUILD)/tsan/test_%: LDFLAGS += -Wl,--wrap=pthread_join,--wrap=library_redirect
$(BUILD)/asan/test_waits: LDFLAGS += -Wl,--wrap=proc_queued_ns,--wrap=proc_thread_state

$(BUILD)/plain/test_signal_safety: test_signal_safety.sh $(BUILD)/plain/fixtures/unsafe.o \
  $(BUILD)/plain/core.a
	@cp $< $@

O0_FLAGS = -O0
O2_FLAGS = -O2 -fomit-frame-pointer
fp_FLAGS = -O2 -fno-omit-frame-pointer
$(BUILD)/fixtures/calls-%.so: fixtures/calls.c
	@mkdir -p $(@D)
	@$(firstword $(subst -, ,$*)) $($(lastword $(subst -, ,$*))_FLAGS) -shared -fPIC -Wl,-z,lazy \
	  $< -o $@

$(BUILD)/fixtures/blocks.so: fixtures/blocks.c
	@mkdir -p $(@D)
	@$(CC) -O0 -shared -fPIC $< -o $@

# A target runs in a folder of its own, which keeps what it has learnt and any input that failed.
fuzz: $(TARGETS:%=fuzz-%)

fuzz-%: $(BUILD)/fuzz/fuzz_% $(BUILD)/seeds
	@mkdir -p $(BUILD)/fuzz/$*/corpus
	@cd $(BUILD)/fuzz/$* && R_HOME=$(R_HOME) ../fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=60 \
	  corpus $(abspath $(wildcard corpus/$*)) $$(find ../../seeds -name $* -type d) > log 2>&1 || \
	  { tail -n 60 log; echo "$*: failed, with the input in $$PWD"; exit 1; }
	@echo "$*: $$(grep '^Done' $(BUILD)/fuzz/$*/log)"

$(BUILD)/fuzz/fuzz_%: $(BUILD)/fuzz/fuzz_%.o $(BUILD)/fuzz/core.a
	@$(CC) $(fuzz_FLAGS) $(LDFLAGS) $^ $(LDLIBS) -L$(R_HOME)/lib -Wl,-rpath,$(R_HOME)/lib -lR -o $@

# The library is small, so that a mutation is likely to meet something that is read.
$(BUILD)/seeds: fixtures/calls.c fixtures/seeds.R
	@rm -rf $@ && mkdir -p $@/elf $@/unwind
	@gcc -O2 -shared -fPIC -nostartfiles -Wl,-z,noseparate-code,-z,norelro $< -o $@/elf/library
	@cp $@/elf/library $@/unwind
	@Rscript fixtures/seeds.R $@
	@touch $@

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/src/*.d $(BUILD)/*/src/*/*.d)
