/* Student's t distribution. The degrees of freedom need not be whole. */
#pragma once

/* The chance of a value at least this far from 0, on either side. */
double student_p(double t, double freedom);
/* The t for which that chance is `p`. */
double student_t(double p, double freedom);
