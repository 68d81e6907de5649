/* A PNG of a flame's temperature, above a colour bar. Rank 0 holds the pixels, and never the field. */
#include "apps/weft/run.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

/* In pixels. A narrow box is stretched to LEAST_SIDE. */
enum { MOST_SIDE = 900, LEAST_SIDE = 40, LEAST_WIDTH = 320, MARGIN = 16, BAR_HEIGHT = 16, DOT = 2 };
enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7, GLYPH_ADVANCE = (GLYPH_WIDTH + 1) * DOT };

typedef struct {
  unsigned char red, green, blue;
} colour;

typedef struct {
  int width, height;
  colour *pixels;
} canvas;

/* From cold to hot, ever brighter. */
static colour shade(double fraction) {
  static const double stops[][3] = {{8, 10, 40}, {80, 20, 110}, {190, 50, 80}, {248, 140, 20}, {255, 250, 190}};
  const double position = 4 * fmin(1, fmax(0, fraction));
  const int below = (int)fmin(3, position);
  unsigned char channels[3];
  for (int c = 0; c < 3; c++)
    channels[c] = (unsigned char)lround(stops[below][c] + (position - below) * (stops[below + 1][c] - stops[below][c]));
  return (colour){channels[0], channels[1], channels[2]};
}

/* Digits and K. A glyph is a row of bits for each line, from the top. */
static void draw_text(const canvas *picture, int left, int top, const char *text) {
  static const char letters[] = "0123456789K";
  static const unsigned char glyphs[][GLYPH_HEIGHT] = {
      {14, 17, 17, 17, 17, 17, 14}, {4, 12, 4, 4, 4, 4, 14},    {14, 17, 1, 2, 4, 8, 31},     {30, 1, 1, 14, 1, 1, 30},
      {2, 6, 10, 18, 31, 2, 2},     {31, 16, 30, 1, 1, 1, 30},  {14, 16, 16, 30, 17, 17, 14}, {31, 1, 2, 4, 4, 4, 4},
      {14, 17, 17, 14, 17, 17, 14}, {14, 17, 17, 15, 1, 1, 14}, {17, 18, 20, 24, 20, 18, 17}};
  for (; *text; text++, left += GLYPH_ADVANCE) {
    const char *letter = strchr(letters, *text);
    for (int y = 0; letter && y < GLYPH_HEIGHT * DOT; y++)
      for (int x = 0; x < GLYPH_WIDTH * DOT; x++)
        if (glyphs[letter - letters][y / DOT] >> (GLYPH_WIDTH - 1 - x / DOT) & 1)
          picture->pixels[(top + y) * picture->width + left + x] = (colour){0, 0, 0};
  }
}

static void draw_scale(const canvas *picture, int top, double least, double most) {
  const int width = picture->width - 2 * MARGIN;
  for (int y = top; y < top + BAR_HEIGHT; y++)
    for (int x = 0; x < width; x++) picture->pixels[y * picture->width + MARGIN + x] = shade((x + 0.5) / width);
  for (int half = 0; half <= 2; half++) {
    char label[8];
    snprintf(label, sizeof label, "%.0f K", least + half * (most - least) / 2);
    const int room = width - (int)strlen(label) * GLYPH_ADVANCE;
    draw_text(picture, MARGIN + half * room / 2, top + BAR_HEIGHT + MARGIN / 2, label);
  }
}

static void draw(const canvas *picture, const weft_raster *raster, const double *samples) {
  double least = INFINITY, most = -INFINITY;
  for (int i = 0; i < raster->width * raster->height; i++) {
    least = fmin(least, samples[i]);
    most = fmax(most, samples[i]);
  }
  least = least <= most ? round(least) : 0;
  most = fmax(round(most), least + 2);
  memset(picture->pixels, 255, (size_t)picture->width * picture->height * sizeof(colour));
  const int left = (picture->width - raster->width) / 2;
  for (int y = 0; y < raster->height; y++)
    for (int x = 0; x < raster->width; x++) {
      const double sample = samples[y * raster->width + x];
      if (isnan(sample)) continue; /* outside the mesh */
      picture->pixels[(MARGIN + raster->height - 1 - y) * picture->width + left + x] =
          shade((sample - least) / (most - least));
    }
  draw_scale(picture, raster->height + 2 * MARGIN, least, most);
}

static weft_status save(const weft_raster *raster, const double *samples, const char *path) {
  canvas picture = {.width = (raster->width > LEAST_WIDTH ? raster->width : LEAST_WIDTH) + 2 * MARGIN,
                    .height = raster->height + 3 * MARGIN + BAR_HEIGHT + GLYPH_HEIGHT * DOT + MARGIN / 2};
  picture.pixels = malloc((size_t)picture.width * picture.height * sizeof(colour));
  WEFT_CHECK(picture.pixels, WEFT_ERROR_MEMORY, "out of memory for the picture");
  draw(&picture, raster, samples);
  png_image image = {
      .version = PNG_IMAGE_VERSION, .width = picture.width, .height = picture.height, .format = PNG_FORMAT_RGB};
  const bool saved = png_image_write_to_file(&image, path, 0, picture.pixels, 0, NULL);
  free(picture.pixels);
  WEFT_CHECK(saved, WEFT_ERROR_OUTPUT, "cannot write %s: %s", path, image.message);
  return WEFT_OK;
}

static weft_raster choose_raster(const weft_case *setup) {
  const weft_box *box = &setup->box;
  const weft_zone *ignition = weft_case_ignition(setup);
  const double width = box->upper[0] - box->lower[0], height = box->upper[1] - box->lower[1];
  const double pixel = fmax(width, height) / MOST_SIDE;
  return (weft_raster){.width = (int)fmax(LEAST_SIDE, round(width / pixel)),
                       .height = (int)fmax(LEAST_SIDE, round(height / pixel)),
                       .lower = {box->lower[0], box->lower[1]},
                       .upper = {box->upper[0], box->upper[1]},
                       .z = ignition ? ignition->centre[2] : (box->lower[2] + box->upper[2]) / 2};
}

weft_status write_picture(const run_folder *folder, const weft_case *setup, weft_flame *flame) {
  weft_context *context = folder->context;
  weft_vector *fields = NULL;
  WEFT_TRY(weft_flame_fields(flame, &fields, NULL));
  const weft_raster raster = choose_raster(setup);
  const bool draws = weft_rank(context) == 0;
  double *samples = draws ? calloc((size_t)raster.width * raster.height, sizeof *samples) : NULL;
  weft_status status =
      weft_agree(context, !draws || samples ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for the picture"));
  if (status == WEFT_OK) status = weft_space_sample(weft_flame_space(flame), fields, 0, &raster, samples);
  if (status == WEFT_OK)
    status = weft_agree(context, samples ? save(&raster, samples, folder_file(folder, PICTURE_FILE)) : WEFT_OK);
  free(samples);
  return status;
}
