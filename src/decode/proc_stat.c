#include "decode/proc_stat.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* Numbered as in proc_pid_stat(5). */
enum { PARENT = 4, USER_TIME = 14, SYSTEM_TIME = 15, THREADS = 20, START_TIME = 22, RESIDENT = 24 };

/* Guest time follows these, but is also counted as user time. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, MACHINE_FIELDS };

static bool read_numbers(const char *text, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *end;

		numbers[i] = strtoull(text, &end, 10);
		if (end == text)
			return false;
		text = end;
	}
	return true;
}

/* "PID (NAME) STATE PARENT ...", where NAME may hold anything. */
bool task_stat_parse(const char *text, struct task_stat *out)
{
	const char *open = strchr(text, '('), *close = strrchr(text, ')');
	uint64_t field[RESIDENT + 1];

	if (!open || !close || close < open || strlen(close) < strlen(") S ") ||
	    !read_numbers(close + strlen(") S"), field + PARENT, ARRAY_SIZE(field) - PARENT))
		return false;
	*out = (struct task_stat){ .state = close[strlen(") ")],
				   .parent = (int)field[PARENT],
				   .ticks = field[USER_TIME] + field[SYSTEM_TIME],
				   .threads = field[THREADS],
				   .started = field[START_TIME],
				   .resident_pages = field[RESIDENT] };
	text_format(out->name, sizeof(out->name), "%.*s", (int)(close - open - 1), open + 1);
	text_clean(out->name, sizeof(out->name), out->name);
	return true;
}

bool machine_stat_parse(const char *text, struct machine_stat *out)
{
	const char *numbers = text_after(text, "cpu ");
	uint64_t field[MACHINE_FIELDS];

	if (!numbers || !read_numbers(numbers, field, MACHINE_FIELDS))
		return false;
	out->busy_ticks = field[USER] + field[NICE] + field[SYSTEM] + field[IRQ] + field[SOFTIRQ] + field[STEAL];
	out->all_ticks = out->busy_ticks + field[IDLE] + field[IOWAIT];
	return true;
}
