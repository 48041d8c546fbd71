#include "record/metadata.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "record/mesa.h"

#define ENVIRONMENT_SIZE_MAX (1 << 20)
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *const settings[] = { "AMD_*",       "RADV_*",    "RADEON*",	"R600_*",    "ACO_*",
					"MESA_*",      "GALLIUM_*", "LIBGL_*",	"ZINK_*",    "VK_*",
					"DXVK_*",      "VKD3D_*",   "PROTON_*", "DRI_PRIME", "RUSTICL_*",
					"vblank_mode", "HSA_*",	    "HIP_*",	"ROCR_*",    NULL };
/* Logs get attached to public bug reports. */
static const char *const secrets[] = { "*KEY*", "*TOKEN*", "*SECRET*", "*PASSW*", "*CREDENTIAL*", NULL };

static bool matches_any(const char *const *globs, const char *name)
{
	while (*globs && fnmatch(*globs, name, FNM_CASEFOLD))
		globs++;
	return *globs;
}

/* `text` is NAME=VALUE, or anything else. */
static void note_setting(struct dict *environment, const char *text)
{
	size_t length = strspn(text, WORD_CHARACTERS);
	char name[METRIC_KEY_MAX];

	text_format(name, sizeof(name), "%.*s", (int)length, text);
	if (text[length] == '=' && matches_any(settings, name) && !matches_any(secrets, name))
		dict_set(environment, name, "%s", text + length + 1);
}

/* As in `env AMD_DEBUG=nodcc game` or `sh -c 'AMD_DEBUG=nodcc game'`. */
static void note_settings_in_command(struct dict *environment, char *const *command)
{
	for (; *command; command++) {
		char *copy = memory_strdup(*command);

		for (char *rest = copy, *word; (word = strsep(&rest, " \t\n;"));)
			note_setting(environment, word);
		free(copy);
	}
}

static char *shell_words(char *const *command)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	for (char *const *word = command; stream && *word; word++) {
		const char *quote = **word && !(*word)[strspn(*word, WORD_CHARACTERS "-./:,=+@%")] ? "" : "'";

		fprintf(stream, "%s%s", word == command ? "" : " ", quote);
		for (const char *at = *word; *at; at++)
			fprintf(stream, *at == '\'' ? "'\\%c'" : "%c", *at);
		fputs(quote, stream);
	}
	if (stream)
		fclose(stream);
	return text;
}

struct log_meta *metadata_of_run(const struct machine *machine, const struct monitor *monitor,
				 const struct monitor_config *config, char *const *command)
{
	struct log_meta *meta = log_meta_new();
	int mesa = mesa_open_installed(machine->host);

	text_copy(meta->wavetop, sizeof(meta->wavetop), WAVETOP_VERSION);
	host_kernel_release(machine->host, meta->kernel, sizeof(meta->kernel));
	if (mesa >= 0)
		mesa_read_version(machine->host, mesa, meta->mesa, sizeof(meta->mesa));
	meta->rate_hz = config->rate_hz;
	meta->interval_ns = config->interval_ns;
	text_copy(meta->power, sizeof(meta->power), power_mode_names[config->power]);
	for (char **variable = environ; *variable; variable++)
		note_setting(&meta->environment, *variable);
	if (command) {
		meta->command = shell_words(command);
		note_settings_in_command(&meta->environment, command);
	}
	for (size_t i = 0; monitor && i < machine->gpus.count; i++)
		log_meta_add_card(meta, monitor_card(monitor, i));
	return meta;
}

void metadata_add_settings_of(struct log_meta *meta, struct host *host, int pid, const struct dict *left_out)
{
	char *variables = memory_resize(NULL, ENVIRONMENT_SIZE_MAX + 1, 1), path[HOST_PATH_MAX];
	ssize_t size = host_read_file(host, text_format(path, sizeof(path), "/proc/%d/environ", pid), variables,
				      ENVIRONMENT_SIZE_MAX);

	if (size > 0) {
		variables[size] = '\0';
		dict_clear(&meta->environment);
		for (const char *at = variables; at < variables + size; at += strlen(at) + 1)
			note_setting(&meta->environment, at);
		for (size_t i = 0; i < left_out->count; i++)
			dict_remove(&meta->environment, left_out->entry[i].key);
	}
	free(variables);
}
