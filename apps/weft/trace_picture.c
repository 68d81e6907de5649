/* Draws a trace's timeline as SVG that needs no other file. Its size does not depend on the trace's length: a column
 * has the colour of what mostly ran there, and is as high as the lane was busy. */
#include "apps/weft/trace.h"

#include <math.h>
#include <string.h>

enum { LEFT = 130, TOP = 60, ROW = 20, BAR = 16, WIDTH = LEFT + PICTURE_COLUMNS + 30, KEYS_ACROSS = 4, MOST_KEYS = 48 };

typedef struct {
  const tally *sums;
  FILE *out;
  int key_count;
  int keys[MOST_KEYS]; /* the names with a colour of their own, largest first */
  double shares[MOST_KEYS];
} picture;

static void put_text(FILE *out, const char *text) {
  for (; *text; text++) {
    if (strchr("<>&\"'", *text))
      fprintf(out, "&#%d;", *text);
    else
      fputc(*text, out);
  }
}

static void choose_keys(picture *p, json_t *rows, size_t most) {
  const weft_trace_contents *contents = p->sums->contents;
  for (size_t i = 0; i < json_array_size(rows) && i < most; i++) {
    json_t *row = json_array_get(rows, i);
    int name = 1, key = 0;
    while (strcmp(contents->names[name], json_string_value(json_object_get(row, "name"))) != 0) name++;
    while (key < p->key_count && p->keys[key] != name) key++;
    if (key == p->key_count)
      p->keys[p->key_count++] = name;
    else if (!json_object_get(row, "device"))
      continue; /* a phase with a codelet's name */
    p->shares[key] += json_number_value(json_object_get(row, "share"));
  }
}

/* Hues are a golden angle apart, in three lightnesses. */
static void put_colour(const picture *p, int name) {
  int key = 0;
  while (key < p->key_count && p->keys[key] != name) key++;
  unsigned colour = 0;
  for (int channel = 0; channel < 3; channel++)
    colour = colour << 8 | (unsigned)(125 + 25 * (key / 4 % 3) + 78 * cos(2.4 * key + 2.094 * channel + 2));
  fprintf(p->out, " fill=\"#%06x\"", key < p->key_count ? colour : 0x909090);
}

static bool is_shown(const tally *sums, int lane) {
  const weft_lane_kind kind = sums->contents->lanes[lane].kind;
  bool shown = kind == WEFT_LANE_CPU || kind == WEFT_LANE_GPU;
  for (int column = 0; !shown && column < PICTURE_COLUMNS; column++) shown = sums->lanes[lane].pixels[column].busy > 0;
  return shown;
}

/* Of the lane's row, or for the number of lanes, of what comes below them. */
static int top_of(const tally *sums, int lane) {
  int top = TOP;
  for (int above = 0; above < lane; above++) top += ROW * is_shown(sums, above);
  return top + 8 * (lane < sums->contents->lane_count ? sums->contents->lanes[lane].rank : sums->contents->rank_count);
}

static double x_of(const tally *sums, double time) {
  return LEFT + (time - (double)sums->from) / fmax(1, (double)(sums->to - sums->from)) * PICTURE_COLUMNS;
}

static int height_of(const tally *sums, const pixel *at) {
  return (int)fmin(BAR, ceil((double)at->busy * PICTURE_COLUMNS / fmax(1, (double)(sums->to - sums->from)) * BAR));
}

static void draw_lane(const picture *p, int index, int top) {
  const weft_trace_lane *lane = &p->sums->contents->lanes[index];
  fprintf(p->out, "<text x=\"10\" y=\"%d\">%d: ", top + 12, lane->rank);
  put_text(p->out, lane->name);
  fprintf(p->out, "</text>\n<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#f0f0f0\"/>\n", LEFT, top,
          PICTURE_COLUMNS, BAR);
  const pixel *pixels = p->sums->lanes[index].pixels;
  for (int first = 0, end; first < PICTURE_COLUMNS; first = end) {
    const int name = pixels[first].name, height = height_of(p->sums, &pixels[first]);
    for (end = first + 1; end < PICTURE_COLUMNS; end++)
      if (pixels[end].name != name || height_of(p->sums, &pixels[end]) != height) break;
    if (height == 0) continue;
    fprintf(p->out, "<path d=\"M%d %dh%dv-%dH%dz\"", LEFT + first, top + BAR, end - first, height, LEFT + first);
    put_colour(p, name);
    fputs("><title>", p->out);
    put_text(p->out, name ? p->sums->contents->names[name] : "in flight");
    fputs("</title></path>\n", p->out);
  }
}

static void draw_axis(const picture *p, int bottom) {
  const double span = fmax(1, (double)(p->sums->to - p->sums->from));
  double step = pow(10, floor(log10(span / 2)));
  step *= span / step > 12 ? 2 : span / step < 5 ? 0.5 : 1;
  const double unit = span >= 2e9 ? 1e9 : 1e6, first = ceil((double)p->sums->from / step);
  for (int tick = 0; tick < 20 && (first + tick) * step <= (double)p->sums->to; tick++) {
    const double time = (first + tick) * step, x = x_of(p->sums, time);
    fprintf(p->out, "<path d=\"M%.1f %dV%d\" stroke=\"#ccc\"/>", x, TOP - 6, bottom - 8);
    fprintf(p->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.10g %s</text>\n", x, TOP - 10, time / unit,
            unit == 1e9 ? "s" : "ms");
  }
}

static void draw_arrows(const picture *p) {
  const tally *sums = p->sums;
  fputs("<marker id=\"tip\" viewBox=\"0 0 6 6\" refX=\"6\" refY=\"3\" markerWidth=\"8\" markerHeight=\"8\" "
        "orient=\"auto\"><path d=\"M0 0L6 3L0 6z\"/></marker>\n",
        p->out);
  for (const arrow *each = sums->arrows; each < sums->arrows + sums->message_count; each++)
    if (each->arrived >= 0)
      fprintf(p->out, "<path d=\"M%.1f %dL%.1f %d\" stroke=\"#000\" stroke-width=\"0.6\" marker-end=\"url(#tip)\"/>\n",
              x_of(sums, (double)each->left), top_of(sums, each->from) + BAR / 2, x_of(sums, (double)each->arrived),
              top_of(sums, each->to) + BAR / 2);
}

static void draw_keys(const picture *p, int top) {
  for (int key = 0; key < p->key_count; key++) {
    const int x = LEFT + key % KEYS_ACROSS * (PICTURE_COLUMNS / KEYS_ACROSS), y = top + key / KEYS_ACROSS * ROW;
    fprintf(p->out, "<rect x=\"%d\" y=\"%d\" width=\"14\" height=\"14\"", x, y);
    put_colour(p, p->keys[key]);
    fprintf(p->out, "/><text x=\"%d\" y=\"%d\">%.1f%% ", x + 20, y + 12, 100 * p->shares[key]);
    put_text(p->out, p->sums->contents->names[p->keys[key]]);
    fputs("</text>\n", p->out);
  }
}

void draw_trace(const tally *sums, json_t *summary, FILE *out) {
  picture p = {.sums = sums, .out = out};
  choose_keys(&p, json_object_get(summary, "codelets"), 2 * MOST_KEYS / 3);
  choose_keys(&p, json_object_get(summary, "phases"), MOST_KEYS / 3);
  const int bottom = top_of(sums, sums->contents->lane_count);
  const int height = bottom + (p.key_count + KEYS_ACROSS - 1) / KEYS_ACROSS * ROW + 10;
  const bool arrows = sums->message_count <= MOST_ARROWS;
  fprintf(out,
          "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" "
          "height=\"%d\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n<text x=\"%d\" y=\"22\">A column is as high as its "
          "row was busy, and has the colour of what ran most. %s</text>\n",
          WIDTH, height, WIDTH, height, LEFT,
          arrows ? "" : "Choose a shorter time with --from and --to to see the messages as arrows.");
  draw_axis(&p, bottom);
  fputs("<g shape-rendering=\"crispEdges\">\n", out);
  for (int lane = 0, rows = 0; lane < sums->contents->lane_count; lane++)
    if (is_shown(sums, lane)) draw_lane(&p, lane, TOP + ROW * rows++ + 8 * sums->contents->lanes[lane].rank);
  fputs("</g>\n", out);
  if (arrows) draw_arrows(&p);
  draw_keys(&p, bottom);
  fputs("</svg>\n", out);
}
