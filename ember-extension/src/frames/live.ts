// The frames that are running, and their open calls.

import type { CallId, Effect, FrameId } from '../generated/protocol';
import { fontsOf, onThemeChange, themeAt } from '../host/page/theme';
import { hostState } from '../host/chat/busy';
import { t } from '../host/api/widgets';
import { slotOf, type Slot } from '../page/slots';
import { closeStandIn, connectStandIn, standInStart } from '../page/stand-in';
import { refreshIfStale } from '../page/watch';
import { send } from '../runtime';
import { appDocument } from './documents';
import type { BrokeredResponse, FromWrapper } from './envelope';
import { giveFocusBack, watchFocus } from './focus';
import { Sandbox } from './sandbox';

interface Live {
  id: FrameId;
  slot: Slot;
  sandbox: Sandbox;
  /** As last sent, in JSON. */
  theme: string;
}

interface OpenCall {
  frame: Live;
  /** The app's own number for the call, which may be anything. */
  id: number;
  body: Blob | undefined;
  response?: BrokeredResponse;
}

const frames = new Map<FrameId, Live>();
const calls = new Map<CallId, OpenCall>();
/** The slots whose app has reloaded itself on a press. */
const reloadedByUser = new WeakSet<Slot>();
let lastCall = 0;

export function watchFrames(): void {
  onThemeChange(updateThemes);
  watchFocus((element) =>
    [...frames.values()].find(({ sandbox }) => sandbox.element === element)?.sandbox.post({ kind: 'focus' }),
  );
}

export function mountFrame(
  { frame: id, start, maxMessage, ...effect }: Extract<Effect, { kind: 'mount' }>,
  files: Record<string, string>,
): void {
  const slot = slotOf(effect.slot);
  if (!slot?.view) return;
  const theme = themeAt(slot.inPanel ?? slot.element, slot.view.fullScreen);
  const document = appDocument({
    ...start,
    theme,
    files,
    standIn: standInStart(id),
    startedByUser: reloadedByUser.delete(slot),
  });
  const launch = { document, title: slot.view.title ?? t`App`, maxMessage, dialogs: start.page.dialogs };
  const frame: Live = {
    id,
    slot,
    theme: JSON.stringify(theme),
    sandbox: new Sandbox(launch, (message) => hear(frame, message), start.mediaSources),
  };
  frames.set(id, frame);
  connectStandIn(id, slot, frame.sandbox);
  slot.view.mount(frame.sandbox.element, start.page.viewport ? theme.stage : undefined, () => {
    updateThemes();
    tellFullScreen(frame);
  });
  void fontsOf(theme).then((fonts) => frame.sandbox.tell({ kind: 'fonts', fonts }));
}

export function unmountFrame(id: FrameId): void {
  frames.get(id)?.sandbox.close();
  frames.delete(id);
  for (const [call, { frame }] of calls) if (frame.id === id) calls.delete(call);
}

export function closeAllFrames(): void {
  [...frames.keys()].forEach(closeStandIn);
  [...frames.keys()].forEach(unmountFrame);
}

export function frameOf(id: FrameId): Sandbox | undefined {
  return frames.get(id)?.sandbox;
}

export function bodyOf(call: CallId): Blob | undefined {
  return calls.get(call)?.body;
}

/** Keeps a response until the runtime lets the call resolve. */
export function holdResponse(call: CallId, response: BrokeredResponse): void {
  const open = calls.get(call);
  if (open) open.response = response;
}

export function finishCall({ call, ...ending }: Extract<Effect, { kind: 'resolve' | 'reject' }>): void {
  const open = calls.get(call);
  if (!open) return;
  calls.delete(call);
  const { id, response } = open;
  open.frame.sandbox.tell(ending.kind === 'resolve' ? { ...ending, id, response } : { ...ending, id });
}

function hear(frame: Live, heard: FromWrapper): void {
  if (heard.kind === 'lost' && heard.active) reloadedByUser.add(frame.slot);
  if (heard.kind === 'lost') return send({ kind: 'frameLost', frame: frame.id, navigated: heard.navigated });
  if (heard.kind === 'escape') return setFullScreen(frame, false);
  if (heard.kind === 'fullScreen') return heard.active ? setFullScreen(frame, true) : tellFullScreen(frame);
  if (heard.kind === 'focus') return heard.active ? undefined : giveFocusBack();

  const { message, active } = heard;
  if (message.kind === 'cancel') {
    const call = [...calls].find(([, open]) => open.frame === frame && open.id === message.id)?.[0];
    return call === undefined ? undefined : send({ kind: 'cancel', call });
  }
  const input = { gesture: message.gesture, active };
  if (message.kind === 'notice') return send({ kind: 'notice', frame: frame.id, notice: message.text, input });

  refreshIfStale(frame.slot);
  const { id, text: request, body } = message;
  const call = ++lastCall;
  calls.set(call, { frame, id, body });
  send({ kind: 'call', frame: frame.id, call, request, bodyBytes: body?.size ?? 0, input, host: hostState() });
}

/** The frame is told also if nothing changes, since a call of its own may wait for that. */
function setFullScreen(frame: Live, isOn: boolean): void {
  if (frame.slot.view?.fullScreen === !isOn) frame.slot.view.setFullScreen(isOn ? 'app' : undefined);
  else tellFullScreen(frame);
}

function tellFullScreen({ sandbox, slot }: Live): void {
  sandbox.tell({ kind: 'fullScreen', isOn: slot.view?.fullScreen ?? false });
}

function updateThemes(): void {
  for (const frame of frames.values()) {
    const theme = themeAt(frame.slot.inPanel ?? frame.slot.element, frame.slot.view?.fullScreen ?? false);
    if (JSON.stringify(theme) === frame.theme) continue;
    frame.theme = JSON.stringify(theme);
    frame.sandbox.tell({ kind: 'theme', theme });
  }
}
