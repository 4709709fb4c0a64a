# Builds the model checker: the shipped runtime and the scenarios, as C, linked against Relacy.
# ci/model-check runs it, and docs/model-checking.md explains it.
OUT ?= ../../build/model
RUNTIME := ..
include seam/instrument.mk

checked := $(unchanged_sources:../%.c=$(OUT)/%.o) \
    $(patsubst %.c,$(OUT)/%.o,$(sort $(wildcard scenarios/*.c)))
checker := $(patsubst %.cpp,$(OUT)/%.o,$(wildcard checker/*.cpp))

common := -MMD -MP -fno-pie -Wall -Wextra -Werror -I. -I../include -I../src

# Small capacities bring growth, overflow and warming up within a short execution.
capacities := -DFW_FIRST_RING_SLOTS=2 -DFW_DEFAULT_FORKS=6 -DFW_CREDIT=2 -DFW_BATCH_SHARE=1 \
    -DFW_WARM_AFTER=1 -DFW_TINY_RUN=2000 -DFW_SHARE_FANOUT=2 -DFW_QUIET_LOOKS=1 -DFW_SLAB_SIZES=3 -DFW_SLAB_BLOCKS=5 \
    -DFW_PAGE_FUTURES=2 -DFW_SMALL_GROUP=1

compile_checked = $(instrumenting_cc) -O1 $(common) -Wno-unused-value $(capacities) -c $< -o $@

$(OUT)/model: $(checker) $(OUT)/checked.o
	g++ -no-pie $^ -o $@

# Static variables get a section of their own, which is zeroed for each execution.
$(OUT)/checked.o: $(checked)
	ld -r $^ -o $@
	objcopy $@ --rename-section .bss=model_statics $(redirections)

$(OUT)/src/%.o: ../src/%.c Makefile
	@mkdir -p $(@D)
	$(compile_checked)

$(OUT)/scenarios/%.o: scenarios/%.c Makefile
	@mkdir -p $(@D)
	$(compile_checked)

# Relacy switches stacks with longjmp, which the fortified one refuses.
$(OUT)/checker/%.o: checker/%.cpp
	@mkdir -p $(@D)
	g++ -std=c++23 -O2 -U_FORTIFY_SOURCE $(common) -c $< -o $@

-include $(checked:.o=.d) $(checker:.o=.d)
.DELETE_ON_ERROR:
