/* usage: gl-stalls CONTEXTS FRAMES [FRAME:MILLISECONDS...]
 * Draws at about 100 fps in each context, and sleeps before the frames named, which count from 0. For each frame it
 * prints CLOCK_MONOTONIC before the first swap and after the last. It takes the user's locale, as toolkits do. */
#include <GL/glx.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CONTEXTS_MAX 2
#define SIDE 64
#define PAUSE_MS 10

struct view {
	Window window;
	GLXContext context;
};

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static struct view open_view(Display *display, XVisualInfo *visual)
{
	Window root = DefaultRootWindow(display);
	XSetWindowAttributes attributes = { .colormap = XCreateColormap(display, root, visual->visual, AllocNone) };
	Window window = XCreateWindow(display, root, 0, 0, SIDE, SIDE, 0, visual->depth, InputOutput, visual->visual,
				      CWColormap | CWBorderPixel, &attributes);

	XMapWindow(display, window);
	return (struct view){ window, glXCreateContext(display, visual, NULL, True) };
}

static long stall_ms(char **stalls, long frame)
{
	for (char *colon; *stalls; stalls++)
		if (strtol(*stalls, &colon, 10) == frame && *colon == ':')
			return strtol(colon + 1, NULL, 10);
	return 0;
}

/* The number of primitives tells which frame a HUD value belongs to. */
static void draw(long frame)
{
	glClear(GL_COLOR_BUFFER_BIT);
	glBegin(GL_POINTS);
	for (long i = 0; i <= frame % 5; i++)
		glVertex2f(0, 0);
	glEnd();
	glFinish();
}

int main(int argc, char **argv)
{
	long contexts = argc > 2 ? strtol(argv[1], NULL, 10) : 0, frames = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	int wanted[] = { GLX_RGBA, GLX_DOUBLEBUFFER, None };
	Display *display = XOpenDisplay(NULL);
	XVisualInfo *visual = display ? glXChooseVisual(display, DefaultScreen(display), wanted) : NULL;
	struct view view[CONTEXTS_MAX];

	if (contexts < 1 || contexts > CONTEXTS_MAX || !visual) {
		fputs(visual ? "gl-stalls: give 1 or 2 contexts, and the frames\n" : "gl-stalls: no display with GLX\n",
		      stderr);
		return 2;
	}
	setlocale(LC_ALL, "");
	for (long i = 0; i < contexts; i++)
		view[i] = open_view(display, visual);
	for (long frame = 0; frame < frames; frame++) {
		long long before_ns = 0;

		usleep((useconds_t)(1000 * (PAUSE_MS + stall_ms(argv + 3, frame))));
		for (long i = 0; i < contexts; i++) {
			if (contexts > 1 || frame == 0)
				glXMakeCurrent(display, view[i].window, view[i].context);
			draw(frame);
			before_ns = before_ns ?: now_ns();
			glXSwapBuffers(display, view[i].window);
		}
		printf("%lld %lld\n", before_ns, now_ns());
		fflush(stdout);
	}
	XCloseDisplay(display);
	return 0;
}
