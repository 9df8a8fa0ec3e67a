/* Draws the Mandelbrot set as a PPM image, slowly on purpose: doc/guide/tutorial.md finds out why.
 */
#include <math.h>
#include <stdio.h>

enum {
    WIDTH = 1800,
    HEIGHT = 1200,
    LIMIT = 64
};

struct colour {
    unsigned char red, green, blue;
};

static struct colour image[HEIGHT][WIDTH];

/* How many steps the point takes to leave the circle of radius 2, up to LIMIT. */
static int escape_time(double re, double im)
{
    double x = 0, y = 0;
    int steps = 0;

    while (steps < LIMIT && hypot(x, y) <= 2) {
        double next_x = x * x - y * y + re;

        y = 2 * x * y + im;
        x = next_x;
        steps++;
    }
    return steps;
}

static unsigned char channel(double position, double phase)
{
    double light = 0.5 - 0.5 * cos(6 * pow(position, 0.6) + phase);

    return (unsigned char)(255 * pow(light, 1 / 2.2) * (1 - pow(position, 8)));
}

static struct colour shade(int steps)
{
    double position = (double)steps / LIMIT;

    return (struct colour){channel(position, -1), channel(position, -0.4), channel(position, 0.6)};
}

static void render(void)
{
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            int steps = escape_time(3.6 * column / WIDTH - 2.4, 2.4 * row / HEIGHT - 1.2);

            image[row][column] = shade(steps);
        }
    }
}

int main(void)
{
    render();
    printf("P6\n%d %d\n255\n", WIDTH, HEIGHT);
    if (fwrite(image, sizeof image, 1, stdout) != 1 || fflush(stdout) != 0) {
        perror("mandelbrot");
        return 1;
    }
    return 0;
}
