/* Register banks as text, for `reg` and the Registers screen. */
#pragma once
#include "core/device/registers.h"

#define BANK_TEXT_MAX 64

typedef int bank_parser(const char *text, void *field, struct error *err);

/* Each fills its part of a struct register_bank. */
bank_parser bank_parse_grbm; /* SE[,SH[,INSTANCE]], each a number or "all"; those left out are "all". */
bank_parser bank_parse_srbm; /* ME,PIPE,QUEUE[,VMID] */
/* Into a uint32_t: which XCC or engine. */
bank_parser bank_parse_copy;

/* NULL if the bank selects nothing, as registers_read() wants. */
const struct register_bank *bank_if_chosen(const struct register_bank *bank);
bool bank_is_broadcast(const struct register_bank *bank);
/* "se 1, sh 0, instance all"; empty if it selects nothing. Returns `out`. */
char *bank_format(char out[BANK_TEXT_MAX], const struct register_bank *bank);
