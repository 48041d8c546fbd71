/* The simulated machine's files. A node lives as long as the machine: what goes away is only hidden. */
#pragma once
#include <stdio.h>

#include "sim/shader/waves.h"

struct sim_node;

/* An open descriptor. */
struct sim_file {
	struct sim_node *node; /* NULL if the descriptor is free. */
	bool writable;
	unsigned plug_count;
	char *text; /* What show() last made. */
	size_t size;
	struct sim_bank bank;
	struct sim_slot slot;
	bool gprs, vector;
	uint32_t lane;
	size_t records_read; /* Of /dev/kmsg. */
	bool has_context;
	unsigned context_resets; /* The card's reset count at its context's last query. */
};

/* From ioctl(): wait for the end of the card's reset, and call again. */
#define SIM_BLOCKED (-512)

/* Any of these may be NULL. */
struct sim_file_ops {
	/* Makes the contents anew for each read from the start, as sysfs does. */
	void (*show)(const struct sim_node *node, FILE *out);
	int (*open)(const struct sim_node *node);
	ssize_t (*read)(struct sim_file *file, void *buffer, size_t size, uint64_t offset);
	ssize_t (*write)(struct sim_file *file, const void *buffer, size_t size, uint64_t offset);
	int (*ioctl)(struct sim_file *file, unsigned long request, void *argument);
	bool (*exists)(const struct sim_node *node);
	unsigned traits;
};

enum sim_file_trait {
	FILE_WAKES = 1 << 0, /* Reading or writing it wakes the card. */
	FILE_FIRMWARE = 1 << 1, /* Reading it asks the firmware: slow, and EPERM during a reset. */
	FILE_IF_AWAKE = 1 << 2, /* Linux 7.3 answers EBUSY while the card sleeps or is being reset. */
};

#define FILE_SENSOR (FILE_WAKES | FILE_FIRMWARE | FILE_IF_AWAKE)

struct sim_node {
	char *name;
	struct sim_node *parent, *first_child, *last_child, *next;
	struct host_stat stat;
	char *data; /* Fixed contents, or a link's target. */
	const struct sim_file_ops *ops;
	struct sim_card *card; /* The node goes when this is unplugged. */
	const void *subject; /* For `ops`. */
	unsigned absent_in, only_in; /* enum sim_condition */
	bool in_debugfs;
	bool retired; /* Its name is free for a new node. */
	int error; /* -ENOENT hides the node. */
	uint64_t reads;
};

struct sim_node *sim_tree_new(void);
void sim_tree_free(struct sim_node *root);

/* Each of these makes the node at a path below `folder`, with its parent directories, or gives an existing one a new
 * role. A new node takes its card and owner from its parent. Links are not followed. */
struct sim_node *sim_add_folder(struct sim_node *folder, const char *format, ...) __attribute__((format(printf, 2, 3)));
struct sim_node *sim_add_data(struct sim_node *folder, const char *path, const void *data, size_t size);
struct sim_node *sim_add_text(struct sim_node *folder, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
struct sim_node *sim_add_link(struct sim_node *folder, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
struct sim_node *sim_add_file(struct sim_node *folder, const char *path, const struct sim_file_ops *ops,
			      const void *subject);

enum sim_lookup { LOOKUP_FOLLOW = 1 << 0, LOOKUP_ANY = 1 << 1 /* Whatever its permissions, and hidden or not. */ };

/* `how` is a set of enum sim_lookup. */
int sim_tree_find(const struct sim *sim, const char *path, unsigned how, struct sim_node **out);
bool sim_node_exists(const struct sim *sim, const struct sim_node *node);
/* `access` is R_OK, W_OK or X_OK. */
bool sim_node_permits(const struct sim *sim, const struct sim_node *node, int access);
char *sim_node_path(const struct sim_node *node, char path[HOST_PATH_MAX]);
/* pread() from memory. */
ssize_t sim_copy_out(const void *data, size_t data_size, void *buffer, size_t size, uint64_t offset);

struct sim_file_entry {
	const char *name;
	mode_t mode;
	unsigned absent_in;
	struct sim_file_ops ops;
};

void sim_add_files(struct sim_node *folder, const struct sim_file_entry *files, size_t count);
