#include "sim/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/machine.h"

#define LINKS_MAX 16
#define TEXT_MAX 1024

static struct sim_node *node_new(const char *name, size_t length)
{
	struct sim_node *node = memory_new(1, sizeof(*node));

	node->name = memory_printf("%.*s", (int)length, name);
	node->stat = (struct host_stat){ .mode = S_IFDIR | 0755, .inode = (uintptr_t)node / sizeof(*node) };
	return node;
}

struct sim_node *sim_tree_new(void)
{
	return node_new("", 0);
}

void sim_tree_free(struct sim_node *root)
{
	for (struct sim_node *child = root->first_child, *next; child; child = next) {
		next = child->next;
		sim_tree_free(child);
	}
	free(root->name);
	free(root->data);
	free(root);
}

static struct sim_node *find_child(const struct sim_node *folder, const char *name, size_t length)
{
	struct sim_node *child = folder->first_child;

	while (child && (child->name[0] != name[0] || strncmp(child->name, name, length) || child->name[length] ||
			 child->retired))
		child = child->next;
	return child;
}

static struct sim_node *add_child(struct sim_node *folder, const char *name, size_t length)
{
	struct sim_node *child = node_new(name, length);

	child->parent = folder;
	child->card = folder->card;
	child->stat.uid = folder->stat.uid;
	child->in_debugfs = folder->in_debugfs;
	*(folder->last_child ? &folder->last_child->next : &folder->first_child) = child;
	return folder->last_child = child;
}

/* Moves `path` to its next name, and returns the length of that: 0 at the end. */
static size_t next_name(const char **path)
{
	*path += strspn(*path, "/");
	return strcspn(*path, "/");
}

static struct sim_node *make_path(struct sim_node *node, const char *path)
{
	for (size_t length; (length = next_name(&path)); path += length)
		node = find_child(node, path, length) ?: add_child(node, path, length);
	return node;
}

struct sim_node *sim_add_folder(struct sim_node *folder, const char *format, ...)
{
	char path[HOST_PATH_MAX];

	TEXT_FORMAT_ARGS(path, format);
	return make_path(folder, path);
}

struct sim_node *sim_add_data(struct sim_node *folder, const char *path, const void *data, size_t size)
{
	struct sim_node *node = make_path(folder, path);

	free(node->data);
	node->data = memcpy(memory_new(size + 1, 1), data, size);
	node->stat.mode = S_IFREG | 0444;
	node->stat.size = (int64_t)size;
	return node;
}

struct sim_node *sim_add_text(struct sim_node *folder, const char *path, const char *format, ...)
{
	char text[TEXT_MAX];

	TEXT_FORMAT_ARGS(text, format);
	return sim_add_data(folder, path, text, strlen(text));
}

struct sim_node *sim_add_link(struct sim_node *folder, const char *path, const char *format, ...)
{
	char target[HOST_PATH_MAX];

	TEXT_FORMAT_ARGS(target, format);

	struct sim_node *node = sim_add_data(folder, path, target, strlen(target));

	node->stat.mode = S_IFLNK | 0777;
	return node;
}

struct sim_node *sim_add_file(struct sim_node *folder, const char *path, const struct sim_file_ops *ops,
			      const void *subject)
{
	struct sim_node *node = make_path(folder, path);

	node->stat.mode = S_IFREG | 0444;
	node->stat.size = 4096;
	node->ops = ops;
	node->subject = subject;
	return node;
}

void sim_add_files(struct sim_node *folder, const struct sim_file_entry *files, size_t count)
{
	for (const struct sim_file_entry *file = files; file < files + count; file++) {
		struct sim_node *node = sim_add_file(folder, file->name, &file->ops, NULL);

		node->stat.mode = S_IFREG | file->mode;
		node->absent_in = file->absent_in;
	}
}

bool sim_node_exists(const struct sim *sim, const struct sim_node *node)
{
	if (node->absent_in & sim->conditions || node->only_in & ~sim->conditions)
		return false;
	return node->error != -ENOENT && (!node->card || node->card->plugged) &&
	       (!node->ops || !node->ops->exists || node->ops->exists(node));
}

bool sim_node_permits(const struct sim *sim, const struct sim_node *node, int access)
{
	if (sim->root)
		return true;
	if (S_ISCHR(node->stat.mode) && sim->conditions & SIM_NO_PERMISSION)
		return false;
	return node->stat.mode >> (node->stat.uid == SIM_USER ? 6 : 0) & (mode_t)access;
}

static int walk(const struct sim *sim, struct sim_node **node, const char *path, unsigned how, int links)
{
	if (*path == '/')
		*node = sim->tree;
	for (size_t length; (length = next_name(&path)); path += length) {
		struct sim_node *folder = *node;

		if (!S_ISDIR(folder->stat.mode))
			return -ENOTDIR;
		if (!(how & LOOKUP_ANY) && !sim_node_permits(sim, folder, X_OK))
			return -EACCES;
		if (!strncmp(path, "..", length)) {
			*node = length == 2 && folder->parent ? folder->parent : folder;
			continue;
		}

		struct sim_node *child = find_child(folder, path, length);

		if (!child || !(how & LOOKUP_ANY || sim_node_exists(sim, child)))
			return -ENOENT;
		if (!S_ISLNK(child->stat.mode) || !(path[length] || how & LOOKUP_FOLLOW)) {
			*node = child;
			continue;
		}

		int ret = links ? walk(sim, node, child->data, how | LOOKUP_FOLLOW, links - 1) : -ELOOP;

		if (ret)
			return ret;
	}
	return 0;
}

int sim_tree_find(const struct sim *sim, const char *path, unsigned how, struct sim_node **out)
{
	*out = sim->tree;
	return walk(sim, out, path, how, LINKS_MAX);
}

char *sim_node_path(const struct sim_node *node, char path[HOST_PATH_MAX])
{
	if (!node->parent)
		return text_copy(path, HOST_PATH_MAX, "");
	return text_append(sim_node_path(node->parent, path), HOST_PATH_MAX, "/%s", node->name);
}

ssize_t sim_copy_out(const void *data, size_t data_size, void *buffer, size_t size, uint64_t offset)
{
	if (offset >= data_size)
		return 0;
	size = MIN(size, data_size - (size_t)offset);
	memcpy(buffer, (const char *)data + offset, size);
	return (ssize_t)size;
}
