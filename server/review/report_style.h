#pragma once

#include <string_view>

namespace diecast {

constexpr std::string_view kReportStyle = R"css(
* { box-sizing: border-box; }
html { color-scheme: light; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { max-width: 900px; margin: 0 auto; padding: 40px 24px; color: #161b24; background: #fff;
       font: 15px/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 16px; font-size: 2em; line-height: 1.2; letter-spacing: -.02em; }
h2 { margin: 36px 0 10px; font-size: 1.25em; break-after: avoid; }
h3 { margin: 20px 0 6px; font-size: 1.05em; break-after: avoid; }
p { margin: 0; }
a { color: #0a5fd0; text-decoration: none; }
code { font: .9em ui-monospace, Menlo, Consolas, monospace; }
.kicker { color: #0a5fd0; font-size: .8em; font-weight: 700; letter-spacing: .08em; text-transform: uppercase; }
.muted, dt, th { color: #5a6575; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 3px 20px; margin: 0; }
dd { margin: 0; }
.totals { display: flex; gap: 10px; margin-top: 22px; }
.totals div { flex: 1; padding: 10px 14px; border-radius: 8px; background: #f2f4f8; color: #5a6575; }
.totals b { display: block; color: #161b24; font-size: 1.7em; line-height: 1.2; }
table { width: 100%; border-collapse: collapse; font-size: .93em; }
th { font-weight: 600; text-align: left; white-space: nowrap; }
th, td { padding: 6px 14px 6px 0; border-bottom: 1px solid #dfe3ea; vertical-align: baseline; overflow-wrap: break-word; }
td.wide { width: 55%; overflow-wrap: anywhere; }
tr { break-inside: avoid; }
.count { text-align: right; font-variant-numeric: tabular-nums; }
.tag { padding: 2px 9px; border-radius: 10px; background: #e9edf3; font-size: .8rem; font-weight: 600; white-space: nowrap; }
.tag.open { background: #ffeec9; color: #6e4300; }
.tag.resolved { background: #d9f3e2; color: #0d5c2e; }
article { margin-top: 28px; padding-top: 16px; border-top: 1px solid #dfe3ea; }
.lead { break-inside: avoid; }
article h3 { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin: 0 0 8px; font-size: 1.15em; }
.place { margin: 6px 0 10px; font-size: .87em; }
.entry { margin-top: 8px; padding-left: 10px; border-left: 3px solid #c5ccd8; break-inside: avoid; }
.entry p { white-space: pre-wrap; unicode-bidi: plaintext; }
.entry.event { border-color: transparent; font-size: .9em; }
.entry time { color: #5a6575; font-size: .87em; }
.missing { padding: 24px; border-radius: 8px; background: #f2f4f8; }
svg { display: block; width: 100%; border: 1px solid #c5ccd8; border-radius: 6px; font-size: 17px; font-weight: 700;
      text-anchor: middle; stroke-linecap: round; stroke-linejoin: round; }
.halo { fill: none; stroke: #10141c; stroke-width: 6; }
.ink { fill: none; stroke-width: 3; }
.label { fill: #10141c; stroke: #fff; stroke-width: 5; paint-order: stroke; }
.label.layout { font-size: 14px; font-weight: 500; stroke-width: 3.5; }
.key { margin-top: 6px; font-size: .8em; }
.key span { display: inline-block; margin-right: 8px; }
.key i { display: inline-block; width: .85em; height: .85em; margin-right: 4px; border-radius: 2px; vertical-align: -.08em; }
.pin path { fill: #ffb020; stroke: #10141c; stroke-width: 2; }
@page { margin: 15mm 16mm; @bottom-right { content: counter(page) " / " counter(pages); font: 8pt sans-serif; } }
@media print {
  body { max-width: none; padding: 0; font-size: 9.5pt; }
  .tag { font-size: 8pt; }
  svg { max-width: 132mm; }
  article { margin-top: 16px; padding-top: 10px; }
}
)css";

}  // namespace diecast
