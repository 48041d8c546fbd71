/* Written by scripts/assemble-sim-shaders. */
[6 - 6][PROGRAM_PIXEL] = { 22, (const uint32_t[]){
	0xc0c40300, 0xc0880320, 0x10040300, 0x060602f0, 0xbf8c007f, 0xf0800f00, 0x00820402, 0x101004ff, 0x3e99999a,
	0xbf8c0f70, 0xd2960009, 0x04161104, 0xd2960009, 0x04260d06, 0x7e145d09, 0x10081504, 0x100a1505, 0x100c1506,
	0xf800080f, 0x07060504, 0xbf8c0f0f, 0xbf810000,
	}, {
	{ 16, 9, WAITS_FOR_SCALAR, "s_waitcnt" }, { 36, 46, WAITS_FOR_SAMPLE, "s_waitcnt" },
	{ 40, 13, WAITS_FOR_NOTHING, "v_fma_f32" }, { 56, 6, WAITS_FOR_NOTHING, "v_rsq_f32_e32" },
	{ 80, 8, WAITS_FOR_EXPORT, "s_waitcnt" },
} },
[6 - 6][PROGRAM_VERTEX] = { 16, (const uint32_t[]){
	0xc0840300, 0xc0c60310, 0xbf8c007f, 0xe00c2000, 0x80020400, 0xbf8c0f70, 0xd2960008, 0x041e080c, 0xd2960009,
	0x041e0a0d, 0xd296000a, 0x041e0c0e, 0x7e1602f2, 0xf80008cf, 0x0b0a0908, 0xbf810000,
	}, {
	{ 8, 3, WAITS_FOR_SCALAR, "s_waitcnt" }, { 20, 11, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 24, 4, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[6 - 6][PROGRAM_KERNEL] = { 21, (const uint32_t[]){
	0xc0c40500, 0xb0100400, 0x34020082, 0x7e080280, 0xbf8c007f, 0xe0301000, 0x80020201, 0xbf8c0f70, 0xd8340000,
	0x00000201, 0xbf8c007f, 0xbf800000, 0xbf8a0000, 0xd2960004, 0x04120502, 0x80908110, 0xbf078010, 0xbf85fff3,
	0xe0701000, 0x80030401, 0xbf810000,
	}, {
	{ 16, 4, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 52, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 40, 9, WAITS_FOR_LOCAL, "s_waitcnt" }, { 48, 14, WAITS_FOR_BARRIER, "s_barrier" },
	{ 52, 21, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[6 - 6][PROGRAM_STUCK] = { 12, (const uint32_t[]){
	0xc0840300, 0x7e040f00, 0xbf8c007f, 0xe0301000, 0x80020402, 0x7e0a02f2, 0xbf8c0f70, 0x100808ff, 0x3b808081,
	0xf800080f, 0x05040404, 0xbf810000,
	}, {
	{ 8, 12, WAITS_FOR_SCALAR, "s_waitcnt" }, { 24, 88, WAITS_FOR_LOAD, "s_waitcnt" },
} },
[7 - 6][PROGRAM_PIXEL] = { 22, (const uint32_t[]){
	0xc0c40300, 0xc0880320, 0x10040300, 0x060602f0, 0xbf8c007f, 0xf0800f00, 0x00820402, 0x101004ff, 0x3e99999a,
	0xbf8c0f70, 0xd2960009, 0x04161104, 0xd2960009, 0x04260d06, 0x7e145d09, 0x10081504, 0x100a1505, 0x100c1506,
	0xf800080f, 0x07060504, 0xbf8c0f0f, 0xbf810000,
	}, {
	{ 16, 9, WAITS_FOR_SCALAR, "s_waitcnt" }, { 36, 46, WAITS_FOR_SAMPLE, "s_waitcnt" },
	{ 40, 13, WAITS_FOR_NOTHING, "v_fma_f32" }, { 56, 6, WAITS_FOR_NOTHING, "v_rsq_f32_e32" },
	{ 80, 8, WAITS_FOR_EXPORT, "s_waitcnt" },
} },
[7 - 6][PROGRAM_VERTEX] = { 16, (const uint32_t[]){
	0xc0840300, 0xc0c60310, 0xbf8c007f, 0xe00c2000, 0x80020400, 0xbf8c0f70, 0xd2960008, 0x041e080c, 0xd2960009,
	0x041e0a0d, 0xd296000a, 0x041e0c0e, 0x7e1602f2, 0xf80008cf, 0x0b0a0908, 0xbf810000,
	}, {
	{ 8, 3, WAITS_FOR_SCALAR, "s_waitcnt" }, { 20, 11, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 24, 4, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[7 - 6][PROGRAM_KERNEL] = { 21, (const uint32_t[]){
	0xc0c40500, 0xb0100400, 0x34020082, 0x7e080280, 0xbf8c007f, 0xe0301000, 0x80020201, 0xbf8c0f70, 0xd8340000,
	0x00000201, 0xbf8c007f, 0xbf800000, 0xbf8a0000, 0xd2960004, 0x04120502, 0x80908110, 0xbf078010, 0xbf85fff3,
	0xe0701000, 0x80030401, 0xbf810000,
	}, {
	{ 16, 4, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 52, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 40, 9, WAITS_FOR_LOCAL, "s_waitcnt" }, { 48, 14, WAITS_FOR_BARRIER, "s_barrier" },
	{ 52, 21, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[7 - 6][PROGRAM_STUCK] = { 12, (const uint32_t[]){
	0xc0840300, 0x7e040f00, 0xbf8c007f, 0xe0301000, 0x80020402, 0x7e0a02f2, 0xbf8c0f70, 0x100808ff, 0x3b808081,
	0xf800080f, 0x05040404, 0xbf810000,
	}, {
	{ 8, 12, WAITS_FOR_SCALAR, "s_waitcnt" }, { 24, 88, WAITS_FOR_LOAD, "s_waitcnt" },
} },
[8 - 6][PROGRAM_PIXEL] = { 24, (const uint32_t[]){
	0xc00e0201, 0x00000000, 0xc00a0401, 0x00000020, 0x0a040300, 0x020602f0, 0xbf8c007f, 0xf0800f00, 0x00820402,
	0x0a1004ff, 0x3e99999a, 0xbf8c0f70, 0xd1cb0009, 0x04161104, 0xd1cb0009, 0x04260d06, 0x7e144909, 0x0a081504,
	0x0a0a1505, 0x0a0c1506, 0xc400080f, 0x07060504, 0xbf8c0f0f, 0xbf810000,
	}, {
	{ 24, 9, WAITS_FOR_SCALAR, "s_waitcnt" }, { 44, 46, WAITS_FOR_SAMPLE, "s_waitcnt" },
	{ 48, 13, WAITS_FOR_NOTHING, "v_fma_f32" }, { 64, 6, WAITS_FOR_NOTHING, "v_rsq_f32_e32" },
	{ 88, 8, WAITS_FOR_EXPORT, "s_waitcnt" },
} },
[8 - 6][PROGRAM_VERTEX] = { 18, (const uint32_t[]){
	0xc00a0201, 0x00000000, 0xc00e0301, 0x00000010, 0xbf8c007f, 0xe00c2000, 0x80020400, 0xbf8c0f70, 0xd1cb0008,
	0x041e080c, 0xd1cb0009, 0x041e0a0d, 0xd1cb000a, 0x041e0c0e, 0x7e1602f2, 0xc40008cf, 0x0b0a0908, 0xbf810000,
	}, {
	{ 16, 3, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 11, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 32, 4, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[8 - 6][PROGRAM_KERNEL] = { 22, (const uint32_t[]){
	0xc00e0202, 0x00000000, 0xb0100400, 0x24020082, 0x7e080280, 0xbf8c007f, 0xe0501000, 0x80020201, 0xbf8c0f70,
	0xd81a0000, 0x00000201, 0xbf8c007f, 0xbf800000, 0xbf8a0000, 0xd1cb0004, 0x04120502, 0x80908110, 0xbf078010,
	0xbf85fff3, 0xe0701000, 0x80030401, 0xbf810000,
	}, {
	{ 20, 4, WAITS_FOR_SCALAR, "s_waitcnt" }, { 32, 52, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 44, 9, WAITS_FOR_LOCAL, "s_waitcnt" }, { 52, 14, WAITS_FOR_BARRIER, "s_barrier" },
	{ 56, 21, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[8 - 6][PROGRAM_STUCK] = { 13, (const uint32_t[]){
	0xc00a0201, 0x00000000, 0x7e040f00, 0xbf8c007f, 0xe0501000, 0x80020402, 0x7e0a02f2, 0xbf8c0f70, 0x0a0808ff,
	0x3b808081, 0xc400080f, 0x05040404, 0xbf810000,
	}, {
	{ 12, 12, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 88, WAITS_FOR_LOAD, "s_waitcnt" },
} },
[9 - 6][PROGRAM_PIXEL] = { 24, (const uint32_t[]){
	0xc00e0201, 0x00000000, 0xc00a0401, 0x00000020, 0x0a040300, 0x020602f0, 0xbf8cc07f, 0xf0800f00, 0x00820402,
	0x0a1004ff, 0x3e99999a, 0xbf8c0f70, 0xd1cb0009, 0x04161104, 0xd1cb0009, 0x04260d06, 0x7e144909, 0x0a081504,
	0x0a0a1505, 0x0a0c1506, 0xc400080f, 0x07060504, 0xbf8ccf0f, 0xbf810000,
	}, {
	{ 24, 9, WAITS_FOR_SCALAR, "s_waitcnt" }, { 44, 46, WAITS_FOR_SAMPLE, "s_waitcnt" },
	{ 48, 13, WAITS_FOR_NOTHING, "v_fma_f32" }, { 64, 6, WAITS_FOR_NOTHING, "v_rsq_f32_e32" },
	{ 88, 8, WAITS_FOR_EXPORT, "s_waitcnt" },
} },
[9 - 6][PROGRAM_VERTEX] = { 18, (const uint32_t[]){
	0xc00a0201, 0x00000000, 0xc00e0301, 0x00000010, 0xbf8cc07f, 0xe00c2000, 0x80020400, 0xbf8c0f70, 0xd1cb0008,
	0x041e080c, 0xd1cb0009, 0x041e0a0d, 0xd1cb000a, 0x041e0c0e, 0x7e1602f2, 0xc40008cf, 0x0b0a0908, 0xbf810000,
	}, {
	{ 16, 3, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 11, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 32, 4, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[9 - 6][PROGRAM_KERNEL] = { 22, (const uint32_t[]){
	0xc00e0202, 0x00000000, 0xb0100400, 0x24020082, 0x7e080280, 0xbf8cc07f, 0xe0501000, 0x80020201, 0xbf8c0f70,
	0xd81a0000, 0x00000201, 0xbf8cc07f, 0xbf800000, 0xbf8a0000, 0xd1cb0004, 0x04120502, 0x80908110, 0xbf078010,
	0xbf85fff3, 0xe0701000, 0x80030401, 0xbf810000,
	}, {
	{ 20, 4, WAITS_FOR_SCALAR, "s_waitcnt" }, { 32, 52, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 44, 9, WAITS_FOR_LOCAL, "s_waitcnt" }, { 52, 14, WAITS_FOR_BARRIER, "s_barrier" },
	{ 56, 21, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[9 - 6][PROGRAM_STUCK] = { 13, (const uint32_t[]){
	0xc00a0201, 0x00000000, 0x7e040f00, 0xbf8cc07f, 0xe0501000, 0x80020402, 0x7e0a02f2, 0xbf8c0f70, 0x0a0808ff,
	0x3b808081, 0xc400080f, 0x05040404, 0xbf810000,
	}, {
	{ 12, 12, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 88, WAITS_FOR_LOAD, "s_waitcnt" },
} },
[10 - 6][PROGRAM_PIXEL] = { 24, (const uint32_t[]){
	0xf40c0201, 0xfa000000, 0xf4080401, 0xfa000020, 0x10040300, 0x060602f0, 0xbf8cc07f, 0xf0800f08, 0x00820402,
	0x101004ff, 0x3e99999a, 0xbf8c3f70, 0xd54b0009, 0x04161104, 0xd54b0009, 0x04260d06, 0x7e145d09, 0x10081504,
	0x100a1505, 0x100c1506, 0xf800080f, 0x07060504, 0xbf8cff0f, 0xbf810000,
	}, {
	{ 24, 9, WAITS_FOR_SCALAR, "s_waitcnt" }, { 44, 46, WAITS_FOR_SAMPLE, "s_waitcnt" },
	{ 48, 13, WAITS_FOR_NOTHING, "v_fma_f32" }, { 64, 6, WAITS_FOR_NOTHING, "v_rsq_f32_e32" },
	{ 88, 8, WAITS_FOR_EXPORT, "s_waitcnt" },
} },
[10 - 6][PROGRAM_VERTEX] = { 18, (const uint32_t[]){
	0xf4080201, 0xfa000000, 0xf40c0301, 0xfa000010, 0xbf8cc07f, 0xe00c2000, 0x80020400, 0xbf8c3f70, 0xd54b0008,
	0x041e080c, 0xd54b0009, 0x041e0a0d, 0xd54b000a, 0x041e0c0e, 0x7e1602f2, 0xf80008cf, 0x0b0a0908, 0xbf810000,
	}, {
	{ 16, 3, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 11, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 32, 4, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[10 - 6][PROGRAM_KERNEL] = { 22, (const uint32_t[]){
	0xf40c0202, 0xfa000000, 0xb0100400, 0x34020082, 0x7e080280, 0xbf8cc07f, 0xe0301000, 0x80020201, 0xbf8c3f70,
	0xd8340000, 0x00000201, 0xbf8cc07f, 0xbf800000, 0xbf8a0000, 0xd54b0004, 0x04120502, 0x80908110, 0xbf078010,
	0xbf85fff3, 0xe0701000, 0x80030401, 0xbf810000,
	}, {
	{ 20, 4, WAITS_FOR_SCALAR, "s_waitcnt" }, { 32, 52, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 44, 9, WAITS_FOR_LOCAL, "s_waitcnt" }, { 52, 14, WAITS_FOR_BARRIER, "s_barrier" },
	{ 56, 21, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[10 - 6][PROGRAM_STUCK] = { 13, (const uint32_t[]){
	0xf4080201, 0xfa000000, 0x7e040f00, 0xbf8cc07f, 0xe0301000, 0x80020402, 0x7e0a02f2, 0xbf8c3f70, 0x100808ff,
	0x3b808081, 0xf800080f, 0x05040404, 0xbf810000,
	}, {
	{ 12, 12, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 88, WAITS_FOR_LOAD, "s_waitcnt" },
} },
[11 - 6][PROGRAM_PIXEL] = { 24, (const uint32_t[]){
	0xf40c0201, 0xf8000000, 0xf4080401, 0xf8000020, 0x10040300, 0x060602f0, 0xbf89fc07, 0xf06c0f04, 0x10020402,
	0x101004ff, 0x3e99999a, 0xbf8903f7, 0xd6130009, 0x04161104, 0xd6130009, 0x04260d06, 0x7e145d09, 0x10081504,
	0x100a1505, 0x100c1506, 0xf800080f, 0x07060504, 0xbf89fff0, 0xbfb00000,
	}, {
	{ 24, 9, WAITS_FOR_SCALAR, "s_waitcnt" }, { 44, 46, WAITS_FOR_SAMPLE, "s_waitcnt" },
	{ 48, 13, WAITS_FOR_NOTHING, "v_fma_f32" }, { 64, 6, WAITS_FOR_NOTHING, "v_rsq_f32_e32" },
	{ 88, 8, WAITS_FOR_EXPORT, "s_waitcnt" },
} },
[11 - 6][PROGRAM_VERTEX] = { 18, (const uint32_t[]){
	0xf4080201, 0xf8000000, 0xf40c0301, 0xf8000010, 0xbf89fc07, 0xe00c0000, 0x80820400, 0xbf8903f7, 0xd6130008,
	0x041e080c, 0xd6130009, 0x041e0a0d, 0xd613000a, 0x041e0c0e, 0x7e1602f2, 0xf80008cf, 0x0b0a0908, 0xbfb00000,
	}, {
	{ 16, 3, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 11, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 32, 4, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[11 - 6][PROGRAM_KERNEL] = { 22, (const uint32_t[]){
	0xf40c0202, 0xf8000000, 0xb0100400, 0x30020082, 0x7e080280, 0xbf89fc07, 0xe0500000, 0x80420201, 0xbf8903f7,
	0xd8340000, 0x00000201, 0xbf89fc07, 0xbf800000, 0xbfbd0000, 0xd6130004, 0x04120502, 0x80908110, 0xbf078010,
	0xbfa2fff3, 0xe0680000, 0x80430401, 0xbfb00000,
	}, {
	{ 20, 4, WAITS_FOR_SCALAR, "s_waitcnt" }, { 32, 52, WAITS_FOR_LOAD, "s_waitcnt" },
	{ 44, 9, WAITS_FOR_LOCAL, "s_waitcnt" }, { 52, 14, WAITS_FOR_BARRIER, "s_barrier" },
	{ 56, 21, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[11 - 6][PROGRAM_STUCK] = { 13, (const uint32_t[]){
	0xf4080201, 0xf8000000, 0x7e040f00, 0xbf89fc07, 0xe0500000, 0x80420402, 0x7e0a02f2, 0xbf8903f7, 0x100808ff,
	0x3b808081, 0xf800080f, 0x05040404, 0xbfb00000,
	}, {
	{ 12, 12, WAITS_FOR_SCALAR, "s_waitcnt" }, { 28, 88, WAITS_FOR_LOAD, "s_waitcnt" },
} },
[12 - 6][PROGRAM_PIXEL] = { 25, (const uint32_t[]){
	0xf4006201, 0xf8000000, 0xf4004401, 0xf8000020, 0x10040300, 0x060602f0, 0xbfc70000, 0xe7c6c001, 0x08001004,
	0x00000302, 0x101004ff, 0x3e99999a, 0xbfc20000, 0xd6130009, 0x04161104, 0xd6130009, 0x04260d06, 0x7e145d09,
	0x10081504, 0x100a1505, 0x100c1506, 0xf800080f, 0x07060504, 0xbfc40000, 0xbfb00000,
	}, {
	{ 24, 9, WAITS_FOR_SCALAR, "s_wait_kmcnt" }, { 48, 46, WAITS_FOR_SAMPLE, "s_wait_samplecnt" },
	{ 52, 13, WAITS_FOR_NOTHING, "v_fma_f32" }, { 68, 6, WAITS_FOR_NOTHING, "v_rsq_f32_e32" },
	{ 92, 8, WAITS_FOR_EXPORT, "s_wait_expcnt" },
} },
[12 - 6][PROGRAM_VERTEX] = { 19, (const uint32_t[]){
	0xf4004201, 0xf8000000, 0xf4006301, 0xf8000010, 0xbfc70000, 0xc400c07c, 0x80801004, 0x00000000, 0xbfc00000,
	0xd6130008, 0x041e080c, 0xd6130009, 0x041e0a0d, 0xd613000a, 0x041e0c0e, 0x7e1602f2, 0xf80008cf, 0x0b0a0908,
	0xbfb00000,
	}, {
	{ 16, 3, WAITS_FOR_SCALAR, "s_wait_kmcnt" }, { 32, 11, WAITS_FOR_LOAD, "s_wait_loadcnt" },
	{ 36, 4, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[12 - 6][PROGRAM_KERNEL] = { 24, (const uint32_t[]){
	0xf4006202, 0xf8000000, 0xb0100400, 0x30020082, 0x7e080280, 0xbfc70000, 0xc405007c, 0x40801002, 0x00000001,
	0xbfc00000, 0xd8340000, 0x00000201, 0xbfc60000, 0xbe804ec1, 0xbf94ffff, 0xd6130004, 0x04120502, 0x80908110,
	0xbf078010, 0xbfa2fff2, 0xc406807c, 0x40801804, 0x00000001, 0xbfb00000,
	}, {
	{ 20, 4, WAITS_FOR_SCALAR, "s_wait_kmcnt" }, { 36, 52, WAITS_FOR_LOAD, "s_wait_loadcnt" },
	{ 48, 9, WAITS_FOR_LOCAL, "s_wait_dscnt" }, { 56, 14, WAITS_FOR_BARRIER, "s_barrier_wait" },
	{ 60, 21, WAITS_FOR_NOTHING, "v_fma_f32" },
} },
[12 - 6][PROGRAM_STUCK] = { 14, (const uint32_t[]){
	0xf4004201, 0xf8000000, 0x7e040f00, 0xbfc70000, 0xc405007c, 0x40801004, 0x00000002, 0x7e0a02f2, 0xbfc00000,
	0x100808ff, 0x3b808081, 0xf800080f, 0x05040404, 0xbfb00000,
	}, {
	{ 12, 12, WAITS_FOR_SCALAR, "s_wait_kmcnt" }, { 32, 88, WAITS_FOR_LOAD, "s_wait_loadcnt" },
} },
