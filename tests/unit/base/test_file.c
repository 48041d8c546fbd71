#include "base/file.h"
#include "test.h"

static struct new_file file;

TEST(a_file_is_replaced_only_when_asked_and_only_by_a_whole_one)
{
	const char *path = test_write("page.html", "old", 3);

	CHECK_INT(file_create(&file, path, false, &err), -EEXIST);
	CHECK_CONTAINS(err.text, "--force");
	CHECK_INT(file_create(&file, path, true, &err), 0);
	fputs("half", file.stream);
	file_discard(&file);
	CHECK_TEXT(test_read(path, NULL), "old");
	CHECK_INT(file_create(&file, path, true, &err), 0);
	fputs("new", file.stream);
	CHECK_INT(file_commit(&file, &err), 0);
	CHECK_TEXT(test_read(path, NULL), "new");
}

TEST(a_file_that_appears_meanwhile_is_not_lost)
{
	CHECK_INT(file_create(&file, test_path("race"), false, &err), 0);
	test_write("race", "theirs", 6);
	CHECK_INT(file_commit(&file, &err), -EEXIST);
	CHECK_TEXT(test_read(test_path("race"), NULL), "theirs");
}

TEST(a_full_disk_is_reported)
{
	CHECK_INT(file_create(&file, "/dev/full", false, &err), 0);
	fputs("text", file.stream);
	CHECK_INT(file_commit(&file, &err), -ENOSPC);
}

TEST(endless_input_is_refused_at_the_limit)
{
	char *data;
	size_t size;

	CHECK_INT(file_read("/dev/zero", 1 << 20, &data, &size, &err), -EFBIG);
	CHECK_CONTAINS(err.text, "1 MiB");
}
