/* Compares made-up pairs of runs whose truth is known, and prints how often the verdicts are right.
 *
 * usage: bench-compare_trials TRIALS ROWS RHO NOISE BITS
 * Rows are AR(1) with coefficient RHO, plus NOISE standard deviations of white noise. Each run has 12 ordinary metrics
 * and BITS register bits, of which most move together. It prints, in percent: like pairs with any metric flagged;
 * shifts of two standard deviations found in an ordinary metric, and in a bit; and intervals that hold the true shift.
 */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/compare/comparison.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "base/text.h"

#define ORDINARY 12
#define SHIFT 2.0

struct model {
	const struct columns *columns;
	double rows, rho, noise;
	uint64_t random;
};

static double gauss(struct model *model)
{
	return sqrt(-2 * log(1 - random_unit(&model->random))) * cos(2 * M_PI * random_unit(&model->random));
}

/* `shift` is added to the first ordinary metric and to the first bit. */
static struct digest *make_run(struct model *model, double shift)
{
	size_t count = model->columns->count;
	struct digest *digest = digest_new("made up", model->columns);
	struct row *row = row_new(model->columns);
	double *own = memory_new(count + 1, sizeof(*own)), *common = &own[count];

	for (int index = 0; index < model->rows; index++) {
		double rho = index ? model->rho : 0, step = sqrt(1 - rho * rho);

		for (size_t i = 0; i <= count; i++)
			own[i] = rho * own[i] + step * gauss(model);
		for (size_t i = 0; i < count; i++) {
			double value = i >= ORDINARY + 8 || i % 4 == 3 ? 0.8 * *common + 0.6 * own[i] : own[i];

			row->value[i] = 50 + value + (model->noise > 0 ? model->noise * gauss(model) : 0) +
					(i == 0 || i == ORDINARY ? shift : 0);
		}
		row->interval_ns = SECOND;
		row->mono_ns += SECOND;
		digest_add(digest, row);
	}
	free(own);
	row_free(row);
	return digest;
}

static struct comparison *compare_with_new_run(struct model *model, struct digest *a, double shift)
{
	struct digest *b = make_run(model, shift);
	struct comparison *comparison = comparison_new((struct run_set[]){ { &a, 1 }, { &b, 1 } }, false);

	digest_free(b);
	return comparison;
}

int main(int argc, char **argv)
{
	struct columns *columns = columns_new();
	struct model model = { .columns = columns, .random = 1 };
	double trials = 0, bits = 0, flagged = 0, found = 0, found_bit = 0, held = 0;
	char key[METRIC_KEY_MAX];

	if (argc != 6 || !number_parse(argv[1], &trials) || !number_parse(argv[2], &model.rows) ||
	    !number_parse(argv[3], &model.rho) || !number_parse(argv[4], &model.noise) ||
	    !number_parse(argv[5], &bits) || bits < 1) {
		fputs("usage: bench-compare_trials TRIALS ROWS RHO NOISE BITS\n", stderr);
		return 2;
	}
	for (int i = 0; i < ORDINARY + bits; i++)
		columns_add(columns,
			    text_format(key, sizeof(key), i < ORDINARY ? "power.p%d_w" : "cp_stat.b%d_busy_pct", i));
	for (int trial = 0; trial < trials; trial++) {
		struct digest *a = make_run(&model, 0);
		struct comparison *like = compare_with_new_run(&model, a, 0),
				  *shifted = compare_with_new_run(&model, a, SHIFT);
		const struct change *change = comparison_find(shifted, columns->metric[0]->key);

		flagged += like->change->verdict == VERDICT_CHANGED;
		found += change->verdict == VERDICT_CHANGED;
		found_bit += comparison_find(shifted, columns->metric[ORDINARY]->key)->verdict == VERDICT_CHANGED;
		held += change->ci_low <= SHIFT && SHIFT <= change->ci_high;
		comparison_free(like);
		comparison_free(shifted);
		digest_free(a);
	}
	printf("%.2f %.2f %.2f %.2f\n", 100 * flagged / trials, 100 * found / trials, 100 * found_bit / trials,
	       100 * held / trials);
	columns_free(columns);
	return 0;
}
