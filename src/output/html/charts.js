// Draws the index, and the charts that page.c describes. They share one time axis, in seconds from the start of the run.
"use strict";

const MARGIN = { left: 56, right: 10, top: 8, bottom: 22 };
const NARROWEST_S = 0.002;
const TIME_STEPS_S = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];
// Sensors are read ten times a second, so shorter holes between their readings are not gaps.
const BRIDGED_S = 0.25;
// Rows of a few samples are averaged over this long, or less if that would leave too few steps in view.
const SMOOTHED_S = 0.25, SMOOTHED_STEPS_MIN = 50;
const INDEX_HEADINGS_MIN = 3;

const themeValue = name => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const formatValue = value => String(Number(value.toPrecision(5)));

function addElement(parent, tag, properties) {
	return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function lineColour(line) {
	return themeValue(`--line${line.colour}`);
}

function readLines(figure) {
	let times;
	return [...figure.querySelectorAll("script")].map(element => {
		const data = JSON.parse(element.textContent), spans = [];
		let endUs = 0;
		times = data.times || times;
		data.values.forEach((value, index) => {
			const startUs = endUs + times[2 * index];
			endUs = startUs + times[2 * index + 1];
			if (value === null)
				return;
			const [mean, min, max] = Array.isArray(value) ? value : [value, value, value];
			spans.push({ start: startUs / 1e6, end: endUs / 1e6, mean, min, max });
		});
		return { label: element.dataset.label, colour: Number(element.dataset.colour), spans, shown: true };
	});
}

// 1, 2 or 5 times a power of ten.
function roundStep(least) {
	const power = 10 ** Math.floor(Math.log10(least));
	return power * [1, 2, 5, 10].find(factor => power * factor >= least * 0.999);
}

function timeStep(least) {
	return least <= 10 ? roundStep(least) : TIME_STEPS_S.find(step => step >= least) || 86400 * roundStep(least / 86400);
}

const decimalsFor = step => clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 6);

// The times in view that get a label: round ones in each stretch of the clock.
function timeTicks(step) {
	return (clock || [[0, 0]]).flatMap(([start, offset], index, all) => {
		const from = index ? Math.max(start, view.from) : view.from, ticks = [];
		const to = Math.min(all[index + 1]?.[0] ?? Infinity, view.to + 1e-9);
		for (let at = Math.ceil((from + offset) / step) * step - offset; at < to && ticks.length < 100; at += step)
			ticks.push(at);
		return ticks;
	});
}

// In the time zone where the page was made, so that it agrees with the text. Midnight shows as its date.
function formatLocalTime(seconds, step) {
	const [, offset] = clock.findLast(([start]) => start <= seconds) || clock[0];
	const [date, time] = new Date(Math.round(1000 * (seconds + offset))).toISOString().split("T");
	if (time.startsWith("00:00:00.000"))
		return date;
	return time.slice(0, step >= 60 ? 5 : step >= 1 ? 8 : 9 + Math.min(decimalsFor(step), 3));
}

function formatTime(seconds, step) {
	if (clock)
		return formatLocalTime(seconds, step);
	const decimals = decimalsFor(step);
	const size = Number(Math.abs(seconds).toFixed(decimals)), sign = seconds < 0 && size ? "-" : "";
	if (whole.to < 120)
		return `${sign}${size.toFixed(decimals)} s`;
	const minutes = String(Math.floor(size / 60) % 60).padStart(2, "0");
	const rest = (size % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
	return `${sign}${Math.floor(size / 3600)}:${minutes}:${rest}`;
}

// The line's spans in view, with those that begin in one step merged. Extremes survive, so a spike always shows.
function visibleSpans(line, stepSeconds) {
	const merged = [];
	for (const span of line.spans) {
		if (span.end < view.from || span.start > view.to)
			continue;
		const last = merged[merged.length - 1], weight = span.end - span.start || 1e-9;
		const step = Math.floor(span.start / stepSeconds);
		if (last?.step === step) {
			last.mean += (span.mean - last.mean) * weight / (last.weight += weight);
			last.min = Math.min(last.min, span.min);
			last.max = Math.max(last.max, span.max);
			last.end = span.end;
		} else {
			merged.push({ ...span, weight, step });
		}
	}
	return merged;
}

const withoutBands = spans => spans.map(span => ({ ...span, min: span.mean, max: span.mean }));

// Each line's band lies on top of those before it.
function stack(spansOfLines) {
	const heights = new Map();
	return spansOfLines.map(spans => spans.map(span => {
		const min = heights.get(span.step) || 0, max = Math.min(min + span.mean, 100);
		heights.set(span.step, max);
		return { ...span, min, max };
	}));
}

function valueScale(spans, unit) {
	let low = spans.reduce((least, span) => Math.min(least, span.min), 0);
	let high = spans.reduce((most, span) => Math.max(most, span.max), low);
	// Zero degrees is no natural floor.
	if (unit === "\u00b0C" && spans.length)
		low = spans.reduce((least, span) => Math.min(least, span.min), high) - 1;
	if (high === low)
		high = low + 1;
	const step = roundStep((high - low) / 5);
	return { low: Math.floor(low / step) * step, high: Math.ceil(high / step - 1e-9) * step, step };
}

class Chart {
	constructor(figure) {
		this.unit = figure.dataset.unit;
		this.stacked = figure.classList.contains("stacked");
		this.smoothed = figure.classList.contains("smoothed");
		this.lines = readLines(figure);
		this.addLegend(figure);
		this.canvas = addElement(figure, "canvas");
		this.readout = addElement(figure, "div", { className: "readout", hidden: true });
		this.listen();
	}

	addLegend(figure) {
		for (const name of new Set(this.lines.map(line => line.label))) {
			const lines = this.lines.filter(line => line.label === name), label = addElement(figure, "label");
			const box = addElement(label, "input", { type: "checkbox", checked: true });
			box.style.accentColor = lineColour(lines[0]);
			box.onchange = () => {
				lines.forEach(line => line.shown = box.checked);
				this.draw();
			};
			label.append(name);
			figure.append(" ");
		}
	}

	get width() {
		return Math.max(this.canvas.clientWidth - MARGIN.left - MARGIN.right, 1);
	}

	get stepSeconds() {
		const length = view.to - view.from;
		return Math.max(length / this.width, this.smoothed ? Math.min(SMOOTHED_S, length / SMOOTHED_STEPS_MIN) : 0);
	}

	// For each line that is shown.
	spansToDraw() {
		const spans = this.lines.filter(line => line.shown).map(line => visibleSpans(line, this.stepSeconds));
		return this.stacked ? stack(spans.map(withoutBands)) : this.smoothed ? spans.map(withoutBands) : spans;
	}

	xOf(seconds) {
		return MARGIN.left + (seconds - view.from) / (view.to - view.from) * this.width;
	}

	timeAt(x) {
		return view.from + clamp((x - MARGIN.left) / this.width, 0, 1) * (view.to - view.from);
	}

	listen() {
		const canvas = this.canvas;
		canvas.onpointerdown = event => {
			canvas.setPointerCapture(event.pointerId);
			this.drag = { from: event.offsetX, to: event.offsetX };
		};
		canvas.onpointermove = event => {
			this.showReadout(event.offsetX);
			if (this.drag) {
				this.drag.to = event.offsetX;
				this.draw();
			}
		};
		canvas.onpointerup = canvas.onpointercancel = event => {
			const drag = this.drag;
			this.drag = null;
			if (event.type === "pointerup" && drag && Math.abs(drag.to - drag.from) > 4)
				setView(this.timeAt(Math.min(drag.from, drag.to)), this.timeAt(Math.max(drag.from, drag.to)));
			this.draw();
		};
		canvas.onpointerleave = () => this.readout.hidden = true;
		canvas.ondblclick = () => setView(whole.from, whole.to);
		canvas.addEventListener("wheel", event => {
			if (!event.ctrlKey)
				return;
			event.preventDefault();
			zoom(event.deltaY > 0 ? 1.25 : 0.8, this.timeAt(event.offsetX));
		}, { passive: false });
	}

	showReadout(x) {
		const at = this.timeAt(x), pixel = (view.to - view.from) / this.width, text = [formatTime(at, pixel)];
		const spans = this.spansToDraw();
		for (const [index, line] of this.lines.filter(each => each.shown).entries()) {
			const near = (this.stacked ? withoutBands(spans[index]) : spans[index]).filter(span => span.start <= at + pixel / 2 && span.end > at - pixel / 2);
			if (!near.length)
				continue;
			const min = Math.min(...near.map(span => span.min)), max = Math.max(...near.map(span => span.max));
			const range = min === max ? formatValue(min) : `${formatValue(min)} to ${formatValue(max)}`;
			text.push(`${line.label}: ${range} ${this.unit}`);
		}
		text.push(...marks.filter(mark => Math.abs(mark.at - at) < 5 * pixel).slice(0, 5).map(mark => mark.text));
		const onLeft = x < this.canvas.clientWidth / 2;
		this.readout.style.left = onLeft ? `${x + 14}px` : "";
		this.readout.style.right = onLeft ? "" : `${this.canvas.clientWidth - x + 14}px`;
		this.readout.textContent = text.join("\n");
		this.readout.hidden = false;
	}

	drawAxes(pen, scale, yOf, bottom) {
		const grid = themeValue("--grid"), quiet = themeValue("--quiet");
		pen.font = "11px system-ui, sans-serif";
		pen.textBaseline = "middle";
		pen.textAlign = "right";
		for (let index = 0; index <= Math.round((scale.high - scale.low) / scale.step) && index < 12; index++) {
			const value = scale.low + index * scale.step;
			pen.fillStyle = grid;
			pen.fillRect(MARGIN.left, Math.round(yOf(value)), this.width, 1);
			pen.fillStyle = quiet;
			pen.fillText(formatValue(value), MARGIN.left - 6, yOf(value));
		}
		const step = timeStep((view.to - view.from) * 100 / this.width);
		pen.textAlign = "center";
		let lastX = -Infinity;
		for (const at of timeTicks(step)) {
			const x = this.xOf(at), label = formatTime(at, step);
			if (x - lastX < 60)
				continue;
			lastX = x;
			pen.fillStyle = grid;
			pen.fillRect(Math.round(x), MARGIN.top, 1, bottom - MARGIN.top + 4);
			pen.fillStyle = quiet;
			pen.fillText(label, Math.min(x, this.canvas.clientWidth - pen.measureText(label).width / 2), bottom + 13);
		}
	}

	drawBand(pen, line, spans, yOf) {
		const xOf = seconds => Math.round(clamp(this.xOf(seconds), 0, this.canvas.clientWidth));
		pen.fillStyle = lineColour(line);
		pen.globalAlpha = this.stacked ? 0.9 : this.lines.length > 1 ? 0.18 : 0.4;
		pen.beginPath();
		for (const { start, end, min, max } of spans.filter(span => span.max > span.min))
			pen.rect(xOf(start), yOf(max), Math.max(xOf(end) - xOf(start), 1), yOf(min) - yOf(max));
		pen.fill();
		pen.globalAlpha = 1;
	}

	drawLine(pen, line, spans, yOf) {
		const xOf = seconds => clamp(this.xOf(seconds), 0, this.canvas.clientWidth);
		pen.strokeStyle = lineColour(line);
		pen.lineWidth = 1.3;
		pen.lineJoin = pen.lineCap = "round";
		pen.beginPath();
		spans.forEach((span, index) => {
			const last = spans[index - 1], y = yOf(span.mean);
			if (last && (span.start - last.end <= BRIDGED_S || xOf(span.start) - xOf(last.end) < 1)) {
				pen.lineTo(xOf(span.start), yOf(last.mean));
				pen.lineTo(xOf(span.start), y);
			} else {
				pen.moveTo(xOf(span.start), y);
			}
			pen.lineTo(xOf(span.end) + 0.01, y);
		});
		pen.stroke();
	}

	drawMarks(pen, bottom) {
		pen.fillStyle = themeValue("--quiet");
		for (const x of new Set(marks.map(mark => Math.round(this.xOf(mark.at))))) {
			pen.globalAlpha = 0.35;
			pen.fillRect(x, 0, 1, bottom);
			pen.globalAlpha = 1;
			pen.fillRect(x - 2, 0, 5, 5);
		}
	}

	draw() {
		const canvas = this.canvas, pen = canvas.getContext("2d"), bottom = canvas.clientHeight - MARGIN.bottom;
		const lines = this.lines.filter(line => line.shown);
		const spans = this.spansToDraw();
		const scale = this.stacked ? { low: 0, high: 100, step: 25 } : valueScale(spans.flat(), this.unit);
		const yOf = value => bottom - (value - scale.low) / (scale.high - scale.low) * (bottom - MARGIN.top);
		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = canvas.clientHeight * devicePixelRatio;
		pen.scale(devicePixelRatio, devicePixelRatio);
		this.drawAxes(pen, scale, yOf, bottom);
		pen.rect(MARGIN.left, 0, this.width + 1, bottom + 2);
		pen.clip();
		this.drawMarks(pen, bottom);
		lines.forEach((line, index) => this.drawBand(pen, line, spans[index], yOf));
		// The first line is the most important, so it goes on top.
		for (let index = lines.length - 1; index >= 0 && !this.stacked; index--)
			this.drawLine(pen, lines[index], spans[index], yOf);
		if (this.drag) {
			pen.fillStyle = "#8884";
			pen.fillRect(this.drag.from, 0, this.drag.to - this.drag.from, bottom);
		}
	}
}

function drawAll() {
	const step = (view.to - view.from) / 100;
	rangeLabel.textContent = `${formatTime(view.from, step)} to ${formatTime(view.to, step)}`;
	charts.filter(chart => chart.canvas.checkVisibility?.() ?? true).forEach(chart => chart.draw());
}

function setView(from, to) {
	const length = Math.min(Math.max(to - from, NARROWEST_S), whole.to - whole.from);
	view.from = clamp(from, whole.from, whole.to - length);
	view.to = view.from + length;
	drawAll();
}

function zoom(factor, around = (view.from + view.to) / 2) {
	setView(around - (around - view.from) * factor, around + (view.to - around) * factor);
}

function pan(share) {
	const by = (view.to - view.from) * share;
	setView(view.from + by, view.to + by);
}

function addZoomBar(firstFigure) {
	const bar = Object.assign(document.createElement("div"), { className: "zoom" });
	const buttons = [["+", "Zoom in", () => zoom(0.5)], ["\u2212", "Zoom out", () => zoom(2)],
		["\u2190", "Earlier", () => pan(-0.5)], ["\u2192", "Later", () => pan(0.5)],
		["All", "The whole run", () => setView(whole.from, whole.to)]];
	for (const [textContent, title, onclick] of buttons)
		addElement(bar, "button", { textContent, title, onclick });
	bar.append(rangeLabel);
	addElement(bar, "span", { textContent: "Drag across a chart to zoom; double-click to go back." });
	firstFigure.before(bar);
}

function addIndex() {
	const headings = [...document.querySelectorAll("body > h2")], index = document.createElement("nav");
	if (headings.length < INDEX_HEADINGS_MIN)
		return;
	headings.forEach((heading, number) => {
		heading.id = `section${number + 1}`;
		addElement(index, "a", { href: `#${heading.id}`, textContent: heading.textContent });
	});
	document.querySelector("h1").after(index);
}

addIndex();

const clock = JSON.parse(document.querySelector("script.clock")?.textContent ?? "null");
const figures = [...document.querySelectorAll("figure.chart")];
const marks = [...document.querySelectorAll(".mark")].map(mark => ({ at: Number(mark.dataset.at), text: mark.textContent }));
const charts = figures.map(figure => new Chart(figure));
const drawn = charts.flatMap(chart => chart.lines).filter(line => line.spans.length);
const whole = {
	from: Math.min(...drawn.map(line => line.spans[0].start)),
	to: Math.max(...drawn.map(line => line.spans[line.spans.length - 1].end + 1e-6)),
};
const view = { ...whole };
const rangeLabel = document.createElement("span");

if (drawn.length) {
	addZoomBar(figures[0]);
	drawAll();
	addEventListener("resize", drawAll);
	addEventListener("toggle", drawAll, true);
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
}
