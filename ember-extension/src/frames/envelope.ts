// How messages are wrapped on their way between the page, the wrapper and the app's frame.
// What is inside them is defined in Rust.

import type { GuestEvent, Start } from '../generated/protocol';
import type { ToTemplateFrame } from '../template-frame/envelope';
import type { StandInStart, ToPieceFrame, ToStandIn } from './stand-in-envelope';

export interface Theme {
  color: string;
  accent: string;
  emphasis: string;
  border: string;
  /** An opaque colour close to what is behind the app. */
  ground: string;
  fontFamily: string;
  fontSize: string;
  /** The height in pixels that an app gets for "the whole screen". */
  stage: number;
}

export interface Font {
  family: string;
  weight: string;
  file: Blob;
}

/** What Ember itself says inside a frame, in the reader's language. */
export type Words = Record<
  'appAsks' | 'keepAsking' | 'restartAndAnswer' | 'ok' | 'close' | 'copyLink' | 'linkLeadsTo',
  string
>;

/** Known inside the frame before the author's code runs. */
export interface Boot extends Start {
  theme: Theme;
  words: Words;
  /** A press of the user's has started the app again, so it may ask questions as it starts. */
  startedByUser: boolean;
  /** The contents of the page's library files: text, or base64 for binary ones. */
  files: Record<string, string>;
  /** Only for a script that has a stand-in for the page. */
  standIn: StandInStart | undefined;
}

export interface BrokeredResponse {
  url: string;
  status: number;
  statusText: string;
  headers: [string, string][];
  body: ArrayBuffer;
}

export type FromApp =
  | { kind: 'call'; id: number; gesture: number; text: string; body: Blob | undefined }
  | { kind: 'notice'; gesture: number; text: string }
  | { kind: 'cancel'; id: number };

/** The user pressed Escape in the app, which had no use for it. */
export interface Escape {
  kind: 'escape';
}

/** The app has called `requestFullscreen`. */
export interface FullScreenChange {
  kind: 'fullScreen';
}

export type ToApp =
  | { kind: 'fullScreen'; isOn: boolean }
  | { kind: 'resolve'; id: number; json: string; response: BrokeredResponse | undefined }
  | { kind: 'reject'; id: number; name: string; message: string }
  | { kind: 'theme'; theme: Theme }
  | { kind: 'fonts'; fonts: Font[] }
  | { kind: 'avatar'; user: boolean; picture: Blob | undefined }
  | ToStandIn
  | GuestEvent;

export type FromWrapper =
  | { kind: 'app'; message: FromApp; active: boolean }
  /** The keyboard focus moved into the frame, with or without input there. */
  | { kind: 'focus'; active: boolean }
  | Escape
  | (FullScreenChange & { active: boolean })
  /** The app's document is gone. If `active`, the user had just acted in it. */
  | { kind: 'lost'; navigated: boolean; active: boolean };

/** A port straight from the app, for the list of `FromApp` messages that it sends as it goes away. */
export interface LeavePort {
  kind: 'leavePort';
  port: MessagePort;
}

export type ToWrapper = { kind: 'app'; message: ToApp | ToTemplateFrame | ToPieceFrame } | { kind: 'focus' };

/** The one message that the wrapper takes from the page's window. It comes with a port. */
export interface Launch {
  document: string;
  title: string;
  maxMessage: number;
  /** The app calls `confirm` or `prompt`. */
  dialogs: boolean;
}

/** What an app posts to the wrapper's window in place of a navigation. */
export const NAVIGATING = 'navigating';

/** What the sandbox of both frames allows. */
export function sandboxFlags(dialogs: boolean): string {
  return dialogs ? 'allow-scripts allow-modals' : 'allow-scripts';
}
