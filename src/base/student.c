#include "base/student.h"

#include <math.h>

#define TERMS_MAX 500

static double away_from_zero(double value)
{
	return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The regularised incomplete beta function as a continued fraction, by Lentz's method. It converges quickly for x
 * below (a + 1) / (a + b + 2). */
static double incomplete_beta(double x, double a, double b)
{
	double fraction = 1, numerators = 1, denominators = 0;
	int sign;

	for (int term = 1; term < TERMS_MAX; term++) {
		double m = floor(term / 2.0);
		double coefficient = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
					      : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));

		denominators = 1 / away_from_zero(1 + coefficient * denominators);
		numerators = away_from_zero(1 + coefficient / numerators);
		fraction *= numerators * denominators;
		if (fabs(numerators * denominators - 1) < 1e-13)
			break;
	}
	return exp(lgamma_r(a + b, &sign) - lgamma_r(a, &sign) - lgamma_r(b, &sign) + a * log(x) + b * log1p(-x)) /
	       (a * fraction);
}

double student_p(double t, double freedom)
{
	double x = freedom / (freedom + t * t), a = freedom / 2, b = 0.5;

	return x < (a + 1) / (a + b + 2) ? incomplete_beta(x, a, b) : 1 - incomplete_beta(1 - x, b, a);
}

double student_t(double p, double freedom)
{
	double low = 1e-6, high = 1e9;

	while (high > low * (1 + 1e-8)) {
		double middle = sqrt(low * high);

		if (student_p(middle, freedom) > p)
			low = middle;
		else
			high = middle;
	}
	return high;
}
