/* Marks what runs for every sample. The linker puts such functions side by side: a thread that has slept finds the TLB
 * cold, and each page that it touches costs more than all the instructions on it. */
#pragma once

#define HOT __attribute__((hot))
