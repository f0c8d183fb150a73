# Written by Kurumi, which stands in for CmdStan here. No C++ is compiled: the executable of
# a program is a copy of bin/stanc that carries it.
#
#   make /path/to/program

CMDSTAN_VERSION := @VERSION@

-include make/local

ifeq ($(OS),Windows_NT)
EXE := .exe
endif

$(foreach setting,STAN_OPENCL STAN_MPI USER_HEADER,$(if $($(setting)),$(error Kurumi does not support $(setting))))

.SUFFIXES:
.PHONY: help build clean clean-all always

help:
	@echo "Kurumi, as CmdStan $(CMDSTAN_VERSION). To build /path/to/program.stan: make /path/to/program$(EXE)"

build clean clean-all:
	@echo "Kurumi has nothing to build or to clean."

# Building takes no time, and make cannot see when an included file or a flag has changed.
%$(EXE): %.stan always
	@bin/stanc$(EXE) $(STANCFLAGS) $(if $(STAN_THREADS),--threads) "--executable=$@" "$<"

print-%:
	@echo "$* = $($*)"
