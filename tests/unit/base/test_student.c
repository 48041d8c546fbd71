#include "base/student.h"
#include "test.h"

TEST(student_matches_printed_tables)
{
	CHECK_NEAR(student_t(0.05, 1), 12.706, 0.001);
	CHECK_NEAR(student_t(0.05, 10), 2.228, 0.001);
	CHECK_NEAR(student_t(0.001, 30), 3.646, 0.001);
	CHECK_NEAR(student_p(1, 1), 0.5, 1e-9);
	CHECK_NEAR(student_p(0, 7.5), 1, 1e-9);
	CHECK_NEAR(student_p(-1.96, 1e6), 0.05, 1e-4);
}
