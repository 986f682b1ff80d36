// The benchmark's side inside SillyTavern's page. Each function is sent there as text.

/* global bench */

export function instrument() {
  performance.setResourceTimingBufferSize(5000);
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const slots = () => [...document.querySelectorAll('#chat [data-ember-slot]')];
  globalThis.bench = {
    scanTime: 0,
    eventTime: 0,
    events: 0,
    nextFrame,
    liveFrames: () => slots().filter((slot) => slot.shadowRoot?.querySelector('iframe')).length,
    /** Until the last message is painted, with its app if it has one. A frame gets a height once it has drawn, and a status bar says which `turn` it shows. */
    async drawn(turn) {
      const waiting = () => {
        if (turn) return bench.turn !== turn;
        const slot = document.querySelector('#chat .last_mes [data-ember-slot]');
        return slot && !slot.shadowRoot?.querySelector('.static, .stage[style]');
      };
      while (waiting()) await new Promise((resolve) => setTimeout(resolve, 2));
      await nextFrame();
    },
  };
  addEventListener('message', ({ data }) => (bench.turn = Math.max(bench.turn ?? 0, data?.turn ?? 0)));
  const { instantiateStreaming } = WebAssembly;
  const timed =
    (call, total) =>
    (...values) => {
      const start = performance.now();
      const result = call(...values);
      bench[total] += performance.now() - start;
      bench.events++;
      return result;
    };
  WebAssembly.instantiateStreaming = async (...values) => {
    const { module, instance } = await instantiateStreaming(...values);
    const { engine_format, engine_handle, memory } = instance.exports;
    bench.memory = memory;
    return {
      module,
      instance: {
        exports: {
          ...instance.exports,
          engine_format: timed(engine_format, 'scanTime'),
          engine_handle: timed(engine_handle, 'eventTime'),
        },
      },
    };
  };
}

export async function whenReady() {
  while (document.readyState !== 'complete') await new Promise((resolve) => setTimeout(resolve, 100));
  const host = await import('/script.js');
  while (host.online_status === 'no_connection') await new Promise((resolve) => setTimeout(resolve, 100));
  const { eventSource, eventTypes } = SillyTavern.getContext();
  // A listener that is added while the event is being handled would never be called.
  while (!eventSource.autoFireLastArgs.has(eventTypes.APP_READY))
    await new Promise((resolve) => setTimeout(resolve, 100));
  while (globalThis.Ember?.phase === 'starting') await new Promise((resolve) => setTimeout(resolve, 100));
}

export async function closeChat({ avatar, chat }, shown) {
  const host = await import('/script.js');
  if (!host.characters.some((character) => character.avatar === avatar)) await host.getCharacters();
  await host.closeCurrentChat();
  host.characters.find((character) => character.avatar === avatar).chat = chat;
  SillyTavern.getContext().powerUserSettings.chat_truncation = shown;
  bench.turn = 0;
}

export async function openChat({ avatar, turn }) {
  const host = await import('/script.js');
  bench.scanTime = bench.eventTime = 0;
  const start = performance.now();
  await host.selectCharacterById(host.characters.findIndex((character) => character.avatar === avatar));
  await bench.drawn(turn);
  return { time: performance.now() - start, scanTime: bench.scanTime, eventTime: bench.eventTime };
}

/** Lets the card's regex scripts run, and has Ember read its file of answers again. */
export function allowCard({ avatar }) {
  (SillyTavern.getContext().extensionSettings.character_allowed_regex ??= []).push(avatar);
  dispatchEvent(new Event('online'));
}

export function clearDraft(leaves) {
  const box = Object.assign(document.querySelector('#send_textarea'), { value: '' });
  if (leaves) box.blur();
  else box.focus();
}

/** Gives the times from the last token until the message is painted, and until the host has saved it. */
export async function generate(turn) {
  const { eventSource, eventTypes, generate } = SillyTavern.getContext();
  let lastToken;
  const note = () => (lastToken = performance.now());
  eventSource.on(eventTypes.STREAM_TOKEN_RECEIVED, note);
  const drawn = new Promise((resolve) =>
    eventSource.once(eventTypes.GENERATION_ENDED, () => void bench.drawn(turn).then(() => resolve(performance.now()))),
  );
  await generate('normal');
  const finished = performance.now() - lastToken;
  eventSource.removeListener(eventTypes.STREAM_TOKEN_RECEIVED, note);
  return { drawn: (await drawn) - lastToken, finished };
}

export function bindingBytes() {
  return bench.memory?.buffer.byteLength ?? 0;
}

/** Makes a reply add `amount` to the trust of the first person, as the host's editor would. */
export async function editCommand(index, amount) {
  const { chat, eventSource, eventTypes } = SillyTavern.getContext();
  const trust = () => chat.at(-1).variables[0].stat_data.people.p0.trust;
  const command = /(?<=p0\/trust","value":)\d+/;
  const expected = trust() + amount - Number(command.exec(chat[index].mes));
  const start = performance.now();
  chat[index].mes = chat[index].mes.replace(command, amount);
  await eventSource.emit(eventTypes.MESSAGE_EDITED, index);
  await eventSource.emit(eventTypes.MESSAGE_UPDATED, index);
  await bench.nextFrame();
  const waited = performance.now() - start;
  while (trust() !== expected) await new Promise((resolve) => setTimeout(resolve, 10));
  return { waited, settled: performance.now() - start };
}

export function middleOfButton(name) {
  const buttons = [...document.querySelectorAll('#form_sheld :is(button, [role=button])')];
  const { left, top, width, height } = buttons.find((each) => each.textContent === name).getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

/** Since the last call. */
export function takeTraffic() {
  const requests = performance.getEntriesByType('resource');
  performance.clearResourceTimings();
  return {
    uploads: requests.filter(({ name }) => name.endsWith('/api/chats/save')).length,
    received: requests.reduce((sum, { transferSize }) => sum + transferSize, 0),
  };
}

/** Adds a message, and gives the time at which each of its apps that ends up in view had drawn. */
export async function addBubbles(mes) {
  const { chat, addOneMessage } = SillyTavern.getContext();
  const start = performance.now();
  addOneMessage(chat[chat.push({ name: 'Narrator', is_user: false, send_date: 1, mes, extra: {} }) - 1]);
  const times = new Map();
  const slots = [...document.querySelectorAll('#chat [data-ember-slot]')];
  while (performance.now() - start < 3000) {
    for (const slot of slots)
      if (!times.has(slot) && slot.shadowRoot?.querySelector('.stage[style]'))
        times.set(slot, performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  const view = document.querySelector('#chat').getBoundingClientRect();
  const isInView = ({ top, bottom }) => bottom > view.top && top < view.bottom;
  return slots.filter((slot) => isInView(slot.getBoundingClientRect())).map((slot) => times.get(slot) ?? Infinity);
}

/** Scrolls to the top no faster than the apps draw. */
export async function scrollCountingStalls() {
  const chat = document.querySelector('#chat');
  const slots = [...chat.querySelectorAll('[data-ember-slot]')];
  const result = { stalls: 0, started: 0 };
  const isDrawn = (slot) => slot.shadowRoot?.querySelector('.stage[style]');
  const left = slots.filter((slot) => !isDrawn(slot)).reverse();
  const tasks = new PerformanceObserver(
    (list) => (result.stalls += list.getEntries().filter(({ duration }) => duration > 100).length),
  );
  tasks.observe({ type: 'longtask' });
  for (const slot of left) {
    slot.scrollIntoView();
    while (!isDrawn(slot)) await new Promise((resolve) => setTimeout(resolve, 30));
    result.started++;
  }
  tasks.disconnect();
  return result;
}

/** Scrolls up in steps, and watches how far text that was already in view moves by itself after each. */
export async function scrollThrough() {
  const chat = document.querySelector('#chat');
  const result = {
    fromEnd: Math.round(chat.scrollHeight - chat.scrollTop - chat.clientHeight),
    mostFrames: 0,
    drift: 0,
  };
  chat.style.overflowAnchor = 'none';
  for (let step = 0; step < 60; step++) {
    // Twenty steps at a reader's pace, and then as fast as a flick.
    const reading = step < 20;
    chat.scrollTop -= reading ? 300 : 1500;
    await bench.nextFrame();
    const { left, top, width, height } = chat.getBoundingClientRect();
    const watched = document.elementFromPoint(left + width / 2, top + height * 0.75).closest('.mes');
    const before = watched?.getBoundingClientRect().top;
    await new Promise((resolve) => setTimeout(resolve, reading ? 500 : 40));
    if (reading && watched)
      result.drift = Math.max(result.drift, Math.round(Math.abs(watched.getBoundingClientRect().top - before)));
    result.mostFrames = Math.max(result.mostFrames, bench.liveFrames());
  }
  chat.style.overflowAnchor = '';
  return result;
}

export async function purify(cards) {
  const { DOMPurify } = await import('/lib.js');
  // An instance of its own, without the hooks that SillyTavern adds.
  const purifier = (bench.purifier ??= DOMPurify(window));
  const start = performance.now();
  for (const card of cards) purifier.sanitize(card, { FORCE_BODY: true });
  return performance.now() - start;
}

export async function startUp() {
  const ready = performance.getEntriesByName('ember:ready')[0].startTime;
  const files = performance
    .getEntriesByType('resource')
    .filter(({ name, startTime }) => name.includes('/ember-extension/dist/') && startTime < ready);
  const arrived = Math.max(...files.map(({ responseEnd }) => responseEnd));
  const gzipped = async (name) =>
    new Response((await fetch(name)).body.pipeThrough(new CompressionStream('gzip'))).blob();
  const bodies = await Promise.all([...new Set(files.map(({ name }) => name))].map(gzipped));
  return { gzippedBytes: bodies.reduce((sum, { size }) => sum + size, 0), ready: ready - arrived };
}
