// The pipeline's section of the HTML page: a row of slots for each stage, along estimated time.
#include "passes/explain/schedule.h"

#include <inttypes.h>

enum { WIDTH = 1080, LABEL_WIDTH = 60, ROW_HEIGHT = 32, SLOT_HEIGHT = 26, LETTER_WIDTH = 7 };

// A micro-batch keeps its hue, and its backward pass is the darker.
static void draw_slot(FILE *stream, const DistScheduleFacts *facts, const DistSlot *slot,
                      double scale) {
  enum { FIRST_HUE = 210, HUE_STEP = 47 };
  const DistLeg *leg = &facts->itinerary.legs.items[slot->leg];
  double x = LABEL_WIDTH + scale * slot->begin, width = scale * (slot->end - slot->begin);
  int y = leg->stage * ROW_HEIGHT;
  fprintf(stream,
          "<g><title>Stage %d, %s pass of micro-batch %" PRId64 "</title><rect class=\"tile\" "
          "x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"3\" fill=\"hsl(%d %s)\"/>",
          leg->stage, leg->is_backward ? "backward" : "forward", slot->chunk, x, y, width,
          SLOT_HEIGHT, (int)((FIRST_HUE + HUE_STEP * slot->chunk) % 360),
          leg->is_backward ? "45% 38%" : "62% 76%");
  char label[24];
  int length =
      snprintf(label, sizeof label, "%c%" PRId64, leg->is_backward ? 'B' : 'F', slot->chunk);
  if (width >= LETTER_WIDTH * length)
    fprintf(stream, "<text class=\"%s\" x=\"%.1f\" y=\"%d\">%s</text>",
            leg->is_backward ? "deep" : "on", x + width / 2, y + SLOT_HEIGHT / 2, label);
  fputs("</g>\n", stream);
}

static void draw_timeline(FILE *stream, const DistScheduleFacts *facts) {
  int stages = (int)facts->itinerary.stages.count;
  double end = 0;
  for (size_t i = 0; i < facts->slots.count; i++)
    end = facts->slots.items[i].end > end ? facts->slots.items[i].end : end;
  fprintf(stream,
          "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"The pipeline's timeline\">\n",
          WIDTH, stages * ROW_HEIGHT);
  for (int stage = 0; stage < stages; stage++)
    fprintf(stream,
            "<text class=\"end\" x=\"%d\" y=\"%d\">stage %d</text>"
            "<rect class=\"copies\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\"/>\n",
            LABEL_WIDTH - 10, stage * ROW_HEIGHT + SLOT_HEIGHT / 2, stage, LABEL_WIDTH,
            stage * ROW_HEIGHT, WIDTH - LABEL_WIDTH, SLOT_HEIGHT);
  for (size_t i = 0; i < facts->slots.count; i++)
    draw_slot(stream, facts, &facts->slots.items[i], (WIDTH - LABEL_WIDTH) / end);
  fputs("</svg>\n<p class=\"legend\">Time runs to the right, by estimated work. F is a "
        "micro-batch's forward pass, B its backward pass, and grey is idle.</p>\n",
        stream);
}

static void print_stages(const DistPage *page, const DistScheduleFacts *facts) {
  fputs("<table><tr><th>Stage</th><th class=\"number\">Work</th><th class=\"number\">In flight</th>"
        "<th class=\"number\">Arena</th><th class=\"number\">Peak memory</th></tr>\n",
        page->stream);
  for (size_t index = 0; index < facts->itinerary.stages.count; index++) {
    const DistStageFacts *stage = &facts->stages[index];
    fprintf(page->stream,
            "<tr><td>%zu: %s</td><td class=\"number\">%.1f%%</td><td class=\"number\">%" PRId64
            "</td><td class=\"number\">%s</td><td class=\"number\">%s</td></tr>\n",
            index, stage->place, 100 * stage->work_share, stage->in_flight,
            dist_bytes_text(page->pool, stage->arena_bytes),
            dist_bytes_text(page->pool, stage->peak_bytes));
  }
  fputs("</table>\n", page->stream);
}

void dist_schedule_draw(const DistPage *page) {
  const DistScheduleFacts *facts = dist_schedule_facts(page->explanation);
  if (!facts)
    return;
  fprintf(
      page->stream,
      "<section><h2>The pipeline</h2>\n<p>%s</p>\n<dl><div><dt>Idle</dt><dd><b>%.1f%%</b> "
      "<span class=\"soft\">with equal stages, %.1f%% by estimated work</span></dd></div></dl>\n",
      facts->summary, 100 * facts->even_idle, 100 * facts->idle);
  if (facts->itinerary.reason)
    fprintf(page->stream, "<p>Stages wait, because %s.</p>\n",
            dist_html_escape(page, facts->itinerary.reason));
  draw_timeline(page->stream, facts);
  print_stages(page, facts);
  fputs("</section>\n", page->stream);
}
