/* Tells what this process made from what fork() copied without its threads. */
#ifndef FW_BASE_GENERATION_H
#define FW_BASE_GENERATION_H

/* Written only in the child of a fork(), while that has one thread. */
extern unsigned fw_generation;

#endif
