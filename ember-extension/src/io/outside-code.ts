// Fetches outside code, and keeps its copies and their list among the user's files.

import type { CodeResponse } from '../generated/protocol';
import { deleteUserFile, protectUserFiles, readUserFile, writeUserFile } from '../host/data/user-files';
import { report, type TaskHandlers } from '../runtime';
import { exchange } from './fetch';

const LIST_FILE = 'ember-outside-code.json';

/** As plain text, so that the server never gives it out as a script or a page of its own. */
const copyFile = (hash: string): string => `ember-code-${hash}.txt`;

const running = new Map<number, AbortController>();

type Kind = 'fetchCode' | 'abortCode' | 'readCopy' | 'writeCopy' | 'readCodeList' | 'writeCodeList' | 'protectCopies';

export const outsideCodeTasks: TaskHandlers<Kind> = {
  async fetchCode({ download, url }): Promise<CodeResponse> {
    const controller = new AbortController();
    running.set(download, controller);
    try {
      const end = await exchange(url, { cache: 'no-cache', signal: controller.signal }, (bytes) =>
        report({ kind: 'codeReceived', download, bytes }),
      );
      if (typeof end === 'string') return { kind: end };
      return { kind: 'answered', status: end.status, text: new TextDecoder().decode(end.body) };
    } finally {
      running.delete(download);
    }
  },
  abortCode: ({ download }) => running.get(download)?.abort(),
  readCopy: ({ hash }) => readUserFile(copyFile(hash)),
  writeCopy: ({ hash, text }) => writeUserFile(copyFile(hash), text),
  readCodeList: () => readUserFile(LIST_FILE),
  async writeCodeList({ text, unused }) {
    await writeUserFile(LIST_FILE, text);
    // A copy that stays behind only takes room.
    await Promise.allSettled(unused.map((hash) => deleteUserFile(copyFile(hash))));
  },
  protectCopies: ({ hashes }) => protectUserFiles('ember-outside-code', [LIST_FILE, ...hashes.map(copyFile)]),
};
