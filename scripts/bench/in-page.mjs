// The benchmark's side inside SillyTavern's page. Each function is sent there as text.

/* global bench */

export function instrument() {
  performance.setResourceTimingBufferSize(5000);
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const slots = () => [...document.querySelectorAll('#chat [data-ember-slot]')];
  globalThis.bench = {
    wasmTime: 0,
    nextFrame,
    liveFrames: () => slots().filter((slot) => slot.shadowRoot?.querySelector('iframe')).length,
    /** Until the last message is painted, with its app if it has one. A frame gets a height once it has drawn. */
    async drawn() {
      const waiting = () => {
        const slot = document.querySelector('#chat .last_mes [data-ember-slot]');
        return slot && !slot.shadowRoot?.querySelector('.static, .stage[style]');
      };
      while (waiting()) await new Promise((resolve) => setTimeout(resolve, 2));
      await nextFrame();
    },
  };
  const { instantiateStreaming } = WebAssembly;
  const timed =
    (call) =>
    (...values) => {
      const start = performance.now();
      const result = call(...values);
      bench.wasmTime += performance.now() - start;
      return result;
    };
  WebAssembly.instantiateStreaming = async (...values) => {
    const { module, instance } = await instantiateStreaming(...values);
    const { engine_format, engine_step } = instance.exports;
    return {
      module,
      instance: {
        exports: { ...instance.exports, engine_format: timed(engine_format), engine_step: timed(engine_step) },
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

export async function openChat({ avatar, chat }) {
  const host = await import('/script.js');
  const index = () => host.characters.findIndex((character) => character.avatar === avatar);
  if (index() < 0) await host.getCharacters();
  await host.closeCurrentChat();
  host.characters[index()].chat = chat;
  await new Promise((resolve) => setTimeout(resolve, 700));
  const [start, wasmTime] = [performance.now(), bench.wasmTime];
  await host.selectCharacterById(index());
  await bench.drawn();
  return { time: performance.now() - start, wasmTime: bench.wasmTime - wasmTime };
}

/** Gives the time from the last token to the painted message. */
export async function generate() {
  const { eventSource, eventTypes, generate } = SillyTavern.getContext();
  let lastToken;
  const note = () => (lastToken = performance.now());
  eventSource.on(eventTypes.STREAM_TOKEN_RECEIVED, note);
  const drawn = new Promise((resolve) =>
    eventSource.once(eventTypes.GENERATION_ENDED, () => void bench.drawn().then(() => resolve(performance.now()))),
  );
  await generate('normal');
  eventSource.removeListener(eventTypes.STREAM_TOKEN_RECEIVED, note);
  return (await drawn) - lastToken;
}

/** Scrolls to the top in steps, and watches how far what is in view moves by itself after each. */
export async function scrollThrough() {
  const chat = document.querySelector('#chat');
  const result = {
    fromEnd: Math.round(chat.scrollHeight - chat.scrollTop - chat.clientHeight),
    mostFrames: 0,
    drift: 0,
  };
  for (let step = 0; chat.scrollTop > 0; step++) {
    // Twenty steps at a reader's pace, and then as fast as a flick.
    const reading = step < 20;
    chat.scrollTop -= reading ? 300 : 1500;
    await bench.nextFrame();
    const { left, top, width } = chat.getBoundingClientRect();
    const watched = document.elementFromPoint(left + width / 2, top + 200).closest('.mes');
    const before = watched?.getBoundingClientRect().top;
    await new Promise((resolve) => setTimeout(resolve, reading ? 500 : 40));
    if (reading && watched)
      result.drift = Math.max(result.drift, Math.round(Math.abs(watched.getBoundingClientRect().top - before)));
    result.mostFrames = Math.max(result.mostFrames, bench.liveFrames());
  }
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
