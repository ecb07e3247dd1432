// --explain-html: one page with no scripts, that loads nothing.
#include "core/text.h"
#include "passes/explain/schedule.h"

#include <inttypes.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2330;--soft:#5d6878;--line:#dde2ea;--page:#f5f6f9;"
    "--card:#fff;--plain:#e9edf3;--warm:#fbe9cf;--flow:#1f5fbf}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ef;--soft:#9aa5b5;--line:#333b49;"
    "--page:#12161d;--card:#1b212b;--plain:#2a3240;--warm:#4a3b22;--flow:#3b7fe0}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--page);"
    "max-width:1120px;margin:0 auto;padding:24px;overflow-wrap:anywhere}\n"
    "h1{font-size:22px;margin:0}h2{font-size:16px;margin:0}h3{font-size:14px;margin:16px 0 0}\n"
    "p{margin:4px 0}a{color:var(--flow)}code{font:13px ui-monospace,monospace}\n"
    "section{background:var(--card);border:1px solid var(--line);border-radius:8px;"
    "padding:16px 20px;margin:16px 0}\n"
    ".soft,.legend,dt,th,summary,figcaption span{color:var(--soft);font-weight:400}\n"
    "dl{display:flex;flex-wrap:wrap;gap:8px 36px;margin:12px 0}dt{font-size:12px}"
    "dd{margin:0}dd b{font-size:18px;font-weight:600;margin-right:4px}\n"
    "ol{margin:4px 0;padding-left:24px}\n"
    "table{border-collapse:collapse;width:100%}"
    "td,th{text-align:left;padding:4px 12px 4px 0;border-top:1px solid var(--line)}"
    "th{border:0;font-size:12px}.number{text-align:right;white-space:nowrap}\n"
    ".figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(280px,1fr));gap:0 24px}\n"
    ".overview{display:grid;grid-template-columns:2fr 1fr;gap:24px;align-items:start}"
    "@media(max-width:800px){.overview{display:block}}\n"
    "figure{margin:10px 0 0}figcaption{min-height:4.4em;padding-left:7%;font-size:13px}"
    "figcaption b,figcaption span{display:block}.overview "
    "figcaption{min-height:0}\n"
    "svg{display:block;width:100%;overflow:visible}"
    "text{font-size:11px;fill:var(--ink);text-anchor:middle;dominant-baseline:central;"
    "pointer-events:none}\n"
    ".tick{font-size:10px;fill:var(--soft)}.end{text-anchor:end}.on{fill:#1c2330}.deep{fill:#fff}\n"
    ".tile{stroke:var(--card)}.rank{fill:hsl(var(--h) 62% 74%)}.copies{fill:var(--plain)}"
    ".addends{fill:var(--warm)}.cells rect{fill:var(--flow)}\n"
    "g:hover>.tile{filter:brightness(.9)}.cells rect:hover{fill:#e0622a}\n"
    ".legend{font-size:12px;padding-left:7%}.ramp{display:inline-block;width:48px;height:9px;"
    "background:linear-gradient(90deg,var(--plain),var(--flow))}\n";

int dist_rank_hue(const DistPage *page, size_t rank) {
  // Short of a full turn, so that the last rank does not look like the first.
  enum { FIRST_HUE = 210, HUE_RANGE = 330 };
  return (int)(FIRST_HUE + HUE_RANGE * rank / page->explanation->program->world) % 360;
}

const char *dist_html_escape(const DistPage *page, const char *text) {
  DIST_VECTOR(char) safe = {0};
  for (; *text; text++) {
    const char plain[] = {*text, '\0'};
    const char *piece = *text == '<'   ? "&lt;"
                        : *text == '>' ? "&gt;"
                        : *text == '&' ? "&amp;"
                        : *text == '"' ? "&quot;"
                                       : plain;
    for (; *piece; piece++)
      if (!DIST_PUSH(page->pool, &safe, *piece))
        return "";
  }
  return DIST_PUSH(page->pool, &safe, '\0') ? safe.items : "";
}

static void print_fact(const DistPage *page, const char *label, int64_t bytes, const char *detail) {
  fprintf(page->stream, "<div><dt>%s</dt><dd><b>%s</b> <span class=\"soft\">%s</span></dd></div>\n",
          label, dist_bytes_text(page->pool, bytes), detail);
}

static void print_facts(const DistPage *page, const DistTraffic *traffic, const char *against) {
  print_fact(page, "Moved", traffic->total_bytes, against);
  if (traffic->has_nodes)
    print_fact(page, "Across", traffic->across_bytes, dist_across_text(page->pool, traffic));
  if (traffic->total_bytes > 0)
    print_fact(page, dist_text(page->pool, "Busiest: rank %" PRIu32, traffic->busiest_rank),
               traffic->busiest.sent_bytes,
               dist_text(page->pool, "sent, %s received",
                         dist_bytes_text(page->pool, traffic->busiest.received_bytes)));
  print_fact(page, "Scratch on one rank", traffic->scratch_bytes, "");
}

static void print_map(const DistPage *page, const DistTraffic *traffic, const char *title) {
  fprintf(page->stream,
          "<figure><figcaption><b>%s</b><span>Rows send to columns; bars are "
          "totals</span></figcaption>\n",
          title);
  dist_draw_traffic_map(page, traffic);
  fputs("</figure>\n", page->stream);
}

static void print_side(const DistPage *page, const DistExplainedMove *move, const char *title,
                       const DistLayout *layout) {
  const char *axes = dist_tile_axes_text(page, move);
  const char *holders = dist_layout_addends(layout) > 1            ? "ranks hold addends"
                        : dist_layout_axes(layout, DIST_REPLICATE) ? "ranks hold copies"
                                                                   : "";
  fprintf(page->stream,
          "<figure><figcaption><b>%s</b><span>%s</span><span>on %s</span></figcaption>\n", title,
          dist_placements_text(page->pool, layout),
          dist_html_escape(page, dist_mesh_phrase(page->pool, &layout->mesh)));
  dist_draw_tiles(page, move, layout);
  fprintf(page->stream, "<p class=\"legend\">%s%s%s</p></figure>\n", axes,
          *axes && *holders ? "; " : "", holders);
}

static void print_source(const DistPage *page, const DistExplainedSource *source) {
  const DistExplainedMove alone = {.shape = source->shape, *source->layout, *source->layout};
  const char *count = source->count > 1 ? dist_text(page->pool, "%zu of ", source->count) : "";
  print_side(page, &alone,
             dist_text(page->pool, "Source: %s%s", count,
                       dist_html_escape(page, dist_shape_text(page->pool, &source->shape))),
             source->layout);
}

static void print_move(const DistPage *page, const DistExplainedMove *move,
                       const DistReshard *mapped) {
  FILE *stream = page->stream;
  fprintf(stream, "<h3><code>%s</code> by rule <code>%s</code> <span class=\"soft\">%s",
          dist_html_escape(page, dist_shape_text(page->pool, &move->shape)),
          dist_html_escape(page, move->summary.rule), dist_html_escape(page, move->names));
  if (move->count > 1)
    fprintf(stream, *move->names ? "; %zu like it" : "and %zu more like it",
            move->count - !*move->names);
  fputs("</span></h3>\n", stream);
  if (move->views)
    fprintf(stream, "<p>Through %s</p>\n", move->views);
  fputs("<ol>", stream);
  for (size_t index = 0; index < move->steps.count; index++)
    fprintf(stream, "<li>%s</li>",
            dist_html_escape(page, dist_step_text(page->pool, &move->steps.items[index])));
  fputs("</ol>\n<div class=\"figures\">\n", stream);
  for (size_t index = 0; index < move->sources.count; index++)
    print_source(page, &move->sources.items[index]);
  if (!move->views)
    print_side(page, move, "Source", &move->src);
  print_side(page, move, "Destination", &move->dst);
  if (mapped)
    print_map(page, &mapped->traffic,
              mapped->tensor_count > 1 ? "Traffic of the whole bucket" : "Traffic");
  fputs("</div>\n", stream);
}

static void print_reshard(const DistPage *page, size_t number) {
  const DistReshard *reshard = page->explanation->reshards.items[number - 1];
  const DistTraffic *traffic = &reshard->traffic;
  FILE *stream = page->stream;
  fprintf(stream,
          "<section id=\"reshard-%zu\"><h2>%zu. %s <span class=\"soft\">at %s</span></h2>\n",
          number, number,
          reshard->tensor_count > 1
              ? dist_text(page->pool, "Bucket of %zu reshards", reshard->tensor_count)
              : "Reshard",
          dist_html_escape(page, reshard->places.items[0]));
  fprintf(stream, "<p>%s</p>\n<dl>", dist_ops_text(page->pool, traffic));
  print_facts(page, traffic,
              dist_ratio_text(page->pool, traffic->total_bytes, reshard->least_bytes));
  fputs("</dl>\n", stream);
  for (size_t index = 0; index < reshard->moves.count; index++) {
    if (index == 1)
      fprintf(stream, "<details><summary>%s of tensor in this bucket</summary>\n",
              dist_count_text(page->pool, reshard->moves.count - 1, "other kind"));
    print_move(page, &reshard->moves.items[index], index == 0 ? reshard : NULL);
  }
  fputs(reshard->moves.count > 1 ? "</details>\n" : "", stream);
  if (reshard->places.count > 1) {
    fprintf(stream, "<details><summary>The same at %s</summary><ol>\n",
            dist_count_text(page->pool, reshard->places.count - 1, "more place"));
    for (size_t index = 1; index < reshard->places.count; index++)
      fprintf(stream, "<li>%s</li>\n", dist_html_escape(page, reshard->places.items[index]));
    fputs("</ol></details>\n", stream);
  }
  fputs("</section>\n", stream);
}

static const char *rule_of(const DistReshard *reshard) {
  const char *rule = reshard->moves.items[0].summary.rule;
  for (size_t index = 1; index < reshard->moves.count; index++)
    if (strcmp(rule, reshard->moves.items[index].summary.rule) != 0)
      return "several";
  return rule;
}

static void print_index(const DistPage *page) {
  fputs("<table><tr><th>Reshard</th><th>Rule</th><th class=\"number\">Times</th>"
        "<th class=\"number\">Bytes each</th><th class=\"number\">Bound</th></tr>\n",
        page->stream);
  for (size_t index = 0; index < page->explanation->reshards.count; index++) {
    const DistReshard *reshard = page->explanation->reshards.items[index];
    const DistExplainedMove *move = &reshard->moves.items[0];
    fprintf(page->stream,
            "<tr><td><a href=\"#reshard-%zu\">%zu. %s</a>%s</td><td>%s</td>"
            "<td class=\"number\">%zu</td><td class=\"number\">%s</td>"
            "<td class=\"number\">%s</td></tr>\n",
            index + 1, index + 1, dist_html_escape(page, dist_shape_text(page->pool, &move->shape)),
            reshard->tensor_count > 1
                ? dist_text(page->pool, " and %zu more", reshard->tensor_count - 1)
                : "",
            dist_html_escape(page, rule_of(reshard)), reshard->places.count,
            dist_bytes_text(page->pool, reshard->traffic.total_bytes),
            dist_bytes_text(page->pool, reshard->least_bytes));
  }
  fputs("</table>\n", page->stream);
}

static void print_overview(const DistPage *page) {
  const DistExplanation *explanation = page->explanation;
  const DistTraffic *traffic = &explanation->traffic;
  // With one reshard, the program's map would only repeat its.
  bool with_map = explanation->reshards.count != 1;
  fprintf(page->stream, "<section%s><div><h2>The whole program</h2>\n<p>%s</p>\n<dl>",
          with_map ? " class=\"overview\"" : "", dist_ops_text(page->pool, traffic));
  print_facts(page, traffic,
              explanation->from_lowered_files
                  ? ""
                  : dist_ratio_text(page->pool, traffic->total_bytes, explanation->bound.bytes));
  print_fact(page, "Arena on one rank", explanation->arena_bytes, "");
  fputs("</dl>\n", page->stream);
  const DistBound *bound = &explanation->bound;
  if (*dist_bound_text(page->pool, bound))
    fprintf(page->stream, "<p class=\"soft\">The bound is %s.</p>\n",
            dist_bound_text(page->pool, bound));
  for (size_t index = 0; index < bound->excesses.count; index++)
    fprintf(page->stream, "<p><b>Warning:</b> %s.</p>\n",
            dist_html_escape(page, dist_excess_text(page->pool, &bound->excesses.items[index])));
  if (explanation->reshards.count > 1)
    print_index(page);
  fputs("</div>\n", page->stream);
  if (with_map)
    print_map(page, traffic, "All traffic");
  fputs("</section>\n", page->stream);
}

static void print_head(const DistPage *page) {
  const DistExplanation *explanation = page->explanation;
  const char *source = dist_html_escape(page, explanation->source);
  fprintf(page->stream,
          "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
          "<title>%s: reshards</title>\n<style>\n%s</style></head><body>\n"
          "<h1>@%s on %s</h1>\n<p class=\"soft\">%s. Hover over a tile or a cell for its "
          "numbers.%s</p>\n",
          source, style, dist_html_escape(page, explanation->entry),
          dist_count_text(page->pool, explanation->program->world, "rank"), source,
          dist_program_is_dynamic(explanation->program) ? " Each ? dim counts as 1." : "");
}

static void end_section(const DistPage *page) {
  page->explanation->program->pool->exhausted |= page->pool->exhausted;
  dist_pool_release(page->pool);
}

void dist_explanation_draw(const DistExplanation *explanation, FILE *stream) {
  DistPool pool = {0};
  const DistPage page = {explanation, &pool, stream};
  print_head(&page);
  dist_schedule_draw(&page);
  print_overview(&page);
  end_section(&page);
  for (size_t number = 1; number <= explanation->reshards.count; number++) {
    print_reshard(&page, number);
    end_section(&page);
  }
  fputs("</body></html>\n", stream);
}
