#include "ui/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "base/display.h"
#include "base/memory.h"
#include "base/text.h"
#include "ui/keys.h"

#define SIDE_MAX 1000
#define ESCAPE_DELAY_MS 25
/* xterm's button reports, in the form that works past column 223 where the terminal has it. They are decoded here:
 * ncurses knows only the form that terminfo names, and reorders the reports that come together. */
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1000l"
#define MOUSE_MODIFIERS 0x1c
#define MOUSE_RELEASE 3
#define MOUSE_WHEEL 64
#define DEFAULT_COLOUR (-1)

/* The background is the user's. The 256-colour shades are of middle lightness, so they read on black and on white;
 * of the basic eight, yellow and white do not, and are not used. */
static const struct look {
	short rich, basic;
	attr_t always, without_shade;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_NORMAL },
	[STYLE_DIM] = { 244, DEFAULT_COLOUR, A_NORMAL, A_DIM },
	[STYLE_STRONG] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_NORMAL },
	[STYLE_TITLE] = { 32, DEFAULT_COLOUR, A_BOLD, A_NORMAL },
	[STYLE_SELECTED] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_REVERSE, A_NORMAL },
	[STYLE_GOOD] = { 35, COLOR_GREEN, A_NORMAL, A_NORMAL },
	[STYLE_WARNING] = { 166, COLOR_MAGENTA, A_NORMAL, A_NORMAL },
	[STYLE_BAD] = { 197, COLOR_RED, A_BOLD, A_NORMAL },
	[STYLE_ALARM] = { 166, COLOR_MAGENTA, A_REVERSE | A_BOLD, A_NORMAL },
	[STYLE_ACCENT] = { 32, COLOR_CYAN, A_NORMAL, A_NORMAL },
	[STYLE_SECOND_ACCENT] = { 98, COLOR_BLUE, A_NORMAL, A_NORMAL },
	[STYLE_THIRD_ACCENT] = { 136, COLOR_RED, A_NORMAL, A_NORMAL },
	[STYLE_FOURTH_ACCENT] = { 168, COLOR_MAGENTA, A_NORMAL, A_NORMAL },
};

/* A process has one terminal, and a signal handler must reach it. */
static struct {
	SCREEN *screen;
	pid_t owner;
	struct termios modes_before;
	char restore_sequence[256];
	bool ascii, coloured, shaded;
	bool has_mouse;
	int last_button;
	struct click under_pointer;
	struct canvas next, shown;
} terminal;

int terminal_check(struct error *err)
{
	const char *name = getenv("TERM");
	int found;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return error_set(err, -ENOTTY,
				 "standard %s is not a terminal: for scripts use `wavetop log`, `info` or `report`",
				 isatty(STDOUT_FILENO) ? "input" : "output");
	if (!name || !*name)
		return error_set(err, -EINVAL, "TERM is not set, so the terminal is unknown: try TERM=xterm-256color");
	if (setupterm(name, STDOUT_FILENO, &found) != OK)
		return error_set(
			err, -EINVAL,
			"TERM=%s: unknown terminal type: install its terminfo entry, or try TERM=xterm-256color", name);

	bool capable = cursor_address != NULL;

	del_curterm(cur_term);
	if (!capable)
		return error_set(err, -EINVAL,
				 "TERM=%s: this terminal cannot move its cursor: use another, or `wavetop log`", name);
	return 0;
}

static void choose_colours(void)
{
	const char *no_colour = getenv("NO_COLOR");

	terminal.coloured =
		!(no_colour && *no_colour) && has_colors() && start_color() == OK && use_default_colors() == OK;
	/* Past 256, the numbers are red, green and blue instead of a palette. */
	terminal.shaded = terminal.coloured && COLORS == 256;
	for (short style = 1; terminal.coloured && style < STYLE_COUNT; style++)
		init_pair(style, (short)(terminal.shaded ? looks[style].rich : looks[style].basic), DEFAULT_COLOUR);
}

static int add_to_restore_sequence(int byte)
{
	text_append(terminal.restore_sequence, sizeof(terminal.restore_sequence), "%c", byte);
	return byte;
}

static void prepare_restore_sequence(void)
{
	const char *const parts[] = { exit_attribute_mode, cursor_normal, keypad_local, exit_ca_mode };

	text_copy(terminal.restore_sequence, sizeof(terminal.restore_sequence), terminal.has_mouse ? MOUSE_OFF : "");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i])
			tputs(parts[i], 1, add_to_restore_sequence);
}

/* Ctrl-S would block the thread that also takes the rows for a recording. */
static void disable_flow_control(void)
{
	struct termios modes;

	if (tcgetattr(STDIN_FILENO, &modes) == 0) {
		modes.c_iflag &= ~(tcflag_t)IXON;
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	}
	def_prog_mode();
}

static void report_mouse(bool on)
{
	if (terminal.has_mouse)
		(void)!write(STDOUT_FILENO, on ? MOUSE_ON : MOUSE_OFF, strlen(MOUSE_ON));
}

int terminal_open(struct error *err)
{
	const char *name = getenv("TERM") ?: "";

	setlocale(LC_CTYPE, "");
	/* The console's fonts lack the eighth blocks. */
	terminal.ascii = !display_is_utf8() || text_after(name, "vt") || !strcmp(name, "linux");
	tcgetattr(STDIN_FILENO, &terminal.modes_before);
	terminal.screen = newterm(NULL, stdout, stdin);
	if (!terminal.screen)
		return error_set(err, -EINVAL, "TERM=%s: cannot set the terminal up: try TERM=xterm-256color", name);
	terminal.has_mouse = key_mouse && strcmp(name, "linux");
	prepare_restore_sequence();
	terminal.owner = getpid();
	cbreak();
	noecho();
	disable_flow_control();
	keypad(stdscr, TRUE);
	keyok(KEY_MOUSE, FALSE);
	report_mouse(true);
	nodelay(stdscr, TRUE);
	leaveok(stdscr, TRUE);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	choose_colours();
	return 0;
}

void terminal_close(void)
{
	terminal_suspend();
	terminal.owner = 0;
	delscreen(terminal.screen);
	canvas_free(&terminal.next);
	canvas_free(&terminal.shown);
}

void terminal_abandon(void)
{
	if (terminal.owner != getpid())
		return;
	tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes_before);
	(void)!write(STDOUT_FILENO, terminal.restore_sequence, strlen(terminal.restore_sequence));
}

void terminal_suspend(void)
{
	report_mouse(false);
	endwin();
}

void terminal_resume(void)
{
	reset_prog_mode();
	report_mouse(true);
	clearok(curscr, TRUE);
}

struct canvas *terminal_begin_frame(void)
{
	struct winsize size = { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);

	int width = MIN(size.ws_col ?: COLS, SIDE_MAX), height = MIN(size.ws_row ?: LINES, SIDE_MAX);

	if (width != terminal.next.width || height != terminal.next.height) {
		canvas_free(&terminal.next);
		canvas_free(&terminal.shown);
		terminal.next = canvas_new(width, height, terminal.ascii);
		terminal.shown = canvas_new(width, height, terminal.ascii);
		resize_term(height, width);
		clear();
	}
	terminal.next.monochrome = !terminal.coloured;
	canvas_clear(&terminal.next);
	return &terminal.next;
}

static void send_cell(int x, int y, const struct cell *cell)
{
	const struct look *look = &looks[cell->style];
	const wchar_t text[] = { (wchar_t)cell->character, 0 };
	cchar_t styled;

	setcchar(&styled, text, look->always | (terminal.shaded ? A_NORMAL : look->without_shade),
		 (short)(terminal.coloured ? cell->style : 0), NULL);
	mvadd_wch(y, x, &styled);
}

void terminal_end_frame(void)
{
	for (int y = 0; y < terminal.next.height; y++) {
		const struct cell *line = canvas_cell(&terminal.next, 0, y);
		size_t size = (size_t)terminal.next.width * sizeof(*line);

		/* ncurses finds the cells that differ; this only spares it whole lines. */
		if (!memcmp(line, canvas_cell(&terminal.shown, 0, y), size))
			continue;
		memcpy(canvas_cell(&terminal.shown, 0, y), line, size);
		for (int x = 0; x < terminal.next.width; x++)
			if (line[x].character)
				send_cell(x, y, &line[x]);
	}
	refresh();
}

/* x and y count from 1. A click counts on its release, or the shell would get that of a click on Quit. */
static int key_of_mouse(long button, bool released, long x, long y)
{
	bool inside = x >= 1 && x <= terminal.next.width && y >= 1 && y <= terminal.next.height;

	if (!inside)
		return 0;
	terminal.under_pointer = canvas_cell(&terminal.next, (int)x - 1, (int)y - 1)->click;
	switch (button & ~MOUSE_MODIFIERS) {
	case 0:
		return released ? PRESS_CLICK : 0;
	case MOUSE_WHEEL:
		return PRESS_WHEEL_UP;
	case MOUSE_WHEEL + 1:
		return PRESS_WHEEL_DOWN;
	default:
		return 0;
	}
}

/* "BUTTON;X;YM" for a press; a release ends in m. */
static int key_of_mouse_report(const char *text)
{
	char *end;
	long button = strtol(text, &end, 10);
	long x = *end == ';' ? strtol(end + 1, &end, 10) : 0;
	long y = *end == ';' ? strtol(end + 1, &end, 10) : 0;

	return key_of_mouse(button, *end == 'm', x, y);
}

/* The rest of a sequence may come in a later packet. */
static int next_in_sequence(void)
{
	timeout(ESCAPE_DELAY_MS);

	int byte = getch();

	nodelay(stdscr, TRUE);
	return byte;
}

/* After ESC [ M: the button, x and y, each in a byte that counts from the space. */
static int key_of_old_mouse_report(void)
{
	int field[3];

	for (size_t i = 0; i < ARRAY_SIZE(field); i++) {
		int byte = next_in_sequence();

		field[i] = (byte == KEY_BACKSPACE ? 0x7f : byte) - ' ';
	}
	/* A release does not say which button it was. */
	bool released = (field[0] & ~MOUSE_MODIFIERS) == MOUSE_RELEASE;

	if (!released)
		terminal.last_button = field[0];
	return key_of_mouse(terminal.last_button, released, field[1], field[2]);
}

/* `text` is what follows ESC [ or ESC O. Modifiers are passed over; 0 for a key that has no use here. */
static int key_of_sequence(const char *text)
{
	static const char letters[] = "ABCDHFZPM";
	static const int by_letter[] = { PRESS_UP,  PRESS_DOWN,	    PRESS_RIGHT, PRESS_LEFT, PRESS_HOME,
					 PRESS_END, PRESS_BACK_TAB, PRESS_F1,	 PRESS_ENTER };
	static const int by_number[] = {
		[1] = PRESS_HOME, [4] = PRESS_END, [5] = PRESS_PAGE_UP, [6] = PRESS_PAGE_DOWN, [7] = PRESS_HOME,
		[8] = PRESS_END,  [11] = PRESS_F1, [20] = PRESS_F9,	[21] = PRESS_F10
	};
	char last = text[strlen(text) - 1];
	unsigned long number = strtoul(text, NULL, 10);

	if (*text == '<')
		return key_of_mouse_report(text + 1);
	if (last == '~')
		return number < ARRAY_SIZE(by_number) ? by_number[number] : 0;
	return strchr(letters, last) ? by_letter[strchr(letters, last) - letters] : 0;
}

/* ncurses passes on a sequence that terminfo lacks byte by byte, and End's ESC [ 4 ~ would open screen 4. */
static int key_after_escape(void)
{
	char text[24];
	size_t length = 0;
	int opener = getch();

	if (opener != '[' && opener != 'O') {
		if (opener != ERR)
			ungetch(opener);
		return PRESS_ESCAPE;
	}
	for (int byte; (byte = next_in_sequence()) != ERR;) {
		if (!length && opener == '[' && byte == 'M')
			return key_of_old_mouse_report();
		if (byte < ' ' || byte > '~') {
			ungetch(byte);
			break;
		}
		length = MIN(length, sizeof(text) - 2);
		text[length++] = (char)byte;
		text[length] = '\0';
		if (byte >= '@')
			return key_of_sequence(text);
	}
	if (length)
		return 0;
	ungetch(opener);
	return PRESS_ESCAPE;
}

static int key_of_character(wint_t character)
{
	if (character == PRESS_ESCAPE)
		return key_after_escape();
	return character == '\r'			? PRESS_ENTER
	       : character == '\b' || character == 0x7f ? PRESS_BACKSPACE
							: (int)character;
}

static int key_of_code(wint_t code)
{
	static const int special[][2] = {
		{ KEY_UP, PRESS_UP },	    { KEY_DOWN, PRESS_DOWN },	  { KEY_LEFT, PRESS_LEFT },
		{ KEY_RIGHT, PRESS_RIGHT }, { KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },   { KEY_END, PRESS_END },	  { KEY_BTAB, PRESS_BACK_TAB },
		{ KEY_ENTER, PRESS_ENTER }, { KEY_F(1), PRESS_F1 },	  { KEY_BACKSPACE, PRESS_BACKSPACE },
		{ KEY_F(9), PRESS_F9 },	    { KEY_F(10), PRESS_F10 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(special); i++)
		if (special[i][0] == (int)code)
			return special[i][1];
	return 0;
}

int terminal_next_key(struct click *under)
{
	wint_t input;
	int key = 0;

	for (int kind; !key && (kind = get_wch(&input)) != ERR;)
		key = kind == OK ? key_of_character(input) : key_of_code(input);
	*under = terminal.under_pointer;
	return key;
}
