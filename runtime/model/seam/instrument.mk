# How the shipped runtime is compiled against this seam. Set RUNTIME to the path of runtime/ first.

substituted := $(addprefix $(RUNTIME)/src/base/,cpu_count.c inheritance.c memory.c stack.c system.c thread.c)
unchanged_sources := $(filter-out $(substituted),$(sort $(wildcard $(RUNTIME)/src/*/*.c)))

# ThreadSanitizer's instrumentation reports each plain access, and emulated thread-local storage
# lets each fiber have its own; gcc has no switch for the latter.
instrumenting_cc := clang-22 -std=gnu23 -gline-tables-only -fno-pie -D_GNU_SOURCE -I$(RUNTIME)/model/seam \
    -femulated-tls -fsanitize=thread -fno-sanitize-thread-func-entry-exit

# Flags for objcopy.
redirections := --redefine-sym __emutls_get_address=model_thread_local \
    $(foreach name,malloc calloc realloc free memcpy memmove memset,--redefine-sym $(name)=model_$(name))
