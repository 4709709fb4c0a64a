# Builds `sim`, the shipped runtime on a simulated machine, and `native`, the same programs on this
# computer. docs/simulator.md explains them.
OUT ?= ../../build/sim
RUNTIME := ..
include ../model/seam/instrument.mk

programs := $(sort $(wildcard programs/*.c))
command := $(patsubst %.cpp,$(OUT)/%.o,$(wildcard command/*.cpp) machine/costs.cpp)
machine := $(patsubst %.cpp,$(OUT)/%.o,$(wildcard machine/*.cpp))
simulated := $(unchanged_sources:../%.c=$(OUT)/%.o) $(programs:%.c=$(OUT)/%.o)
native := $(patsubst ../%.c,$(OUT)/real/%.o,$(wildcard ../src/*/*.c)) $(programs:%.c=$(OUT)/real/%.o)

common := -MMD -MP -Wall -Wextra -Werror -I. -I../model -I../include -I../src
compile_simulated = $(instrumenting_cc) $(common) -O2 -fdebug-default-version=4 \
    -c $< -o $@
compile_native = $(CC) -std=gnu23 -O3 -D_GNU_SOURCE -DSIM_NATIVE $(common) -c $< -o $@

.PHONY: sim native
sim: $(OUT)/sim
native: $(OUT)/native

$(OUT)/sim: $(sort $(command) $(machine)) $(OUT)/simulated.o
	$(CXX) -no-pie $^ -lboost_context -o $@

$(OUT)/native: $(command) $(OUT)/real/host.o $(native)
	$(CXX) -no-pie $^ -pthread -o $@

$(OUT)/simulated.o: $(simulated)
	ld -r $^ -o $@
	objcopy $@ $(redirections)

$(OUT)/src/%.o: ../src/%.c Makefile
	@mkdir -p $(@D)
	$(compile_simulated)

$(OUT)/programs/%.o: programs/%.c Makefile
	@mkdir -p $(@D)
	$(compile_simulated)

$(OUT)/real/src/%.o: ../src/%.c Makefile
	@mkdir -p $(@D)
	$(compile_native)

$(OUT)/real/programs/%.o: programs/%.c Makefile
	@mkdir -p $(@D)
	$(compile_native)

compile_cxx = $(CXX) -std=c++23 -O2 -fno-pie $(common) -c $< -o $@

$(OUT)/real/host.o: native/host.cpp Makefile
	@mkdir -p $(@D)
	$(compile_cxx)

$(OUT)/%.o: %.cpp Makefile
	@mkdir -p $(@D)
	$(compile_cxx)

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
.DELETE_ON_ERROR:
