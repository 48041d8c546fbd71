/* The sources of a card's sensors, a file each. None of the *_add() functions wakes the card. */
#pragma once
#include "core/sensors/sensor_source.h"

/* hwmon.c. The hwmon number changes when the card is replugged. */
void hwmon_find_dir(struct sensors *sensors);
void hwmon_add(struct sensors *sensors);

/* sysfs.c: load and memory; the PCIe link; and fallbacks for values that gpu_metrics lacks. */
void sysfs_add_load_and_memory(struct sensors *sensors);
void sysfs_add_link(struct sensors *sensors);
void sysfs_add_fallbacks(struct sensors *sensors);

/* firmware.c: gpu_metrics. */
struct gpu_metrics;
void firmware_add(struct sensors *sensors);
/* NULL if the card has none. */
struct sensor_file *firmware_file(const struct sensors *sensors);
/* The table of this reading; NULL, with the reason in the source, if there is none. */
const struct gpu_metrics *firmware_table(struct sensors *sensors, struct sensor_source *source);
/* Whether the firmware has not updated that table since the previous reading. */
bool firmware_is_stale(const struct sensors *sensors);
void firmware_report_energy(struct sensors *sensors, struct row *reading);
void firmware_report_throttling(struct sensors *sensors, struct row *reading);

/* partitions.c: cards with several XCCs. */
void partitions_add(struct sensors *sensors);
void partitions_report(struct sensors *sensors, struct row *reading);

/* xgmi.c */
void xgmi_add(struct sensors *sensors);
void xgmi_describe(const struct sensors *sensors, struct card *card);

/* ecc.c */
void ecc_add(struct sensors *sensors);
void ecc_report(struct sensors *sensors, struct row *reading);

/* counters.c: the driver's ioctls. */
void counters_add(struct sensors *sensors);

/* resets.c */
void resets_add(struct sensors *sensors);
void resets_report(struct sensors *sensors, struct row *reading);

/* debugfs.c: GFXOFF and fences. */
void debugfs_add(struct sensors *sensors);
void rings_free(struct rings *rings);

/* traffic.c: pcie_bw. */
void traffic_add(struct sensors *sensors);
void traffic_free(struct traffic *traffic);

/* text_sensors.c: a row's details. */
void text_sensors_add(struct sensors *sensors);
void text_sensors_report(struct sensors *sensors, struct row *reading);

/* tuning.c: more details. */
void tuning_add(struct sensors *sensors);
void tuning_report(struct sensors *sensors, struct row *reading);
void tuning_free(struct tuning *tuning);
