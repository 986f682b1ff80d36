// Does the runtime's work on character and global variables, and says when the host has saved the latter.

import { report, type TaskHandlers } from '../../runtime';
import { watchRequests } from '../api/requests';
import { reportChatValues } from '../chat/chat-values';
import { handOver, watchHelperCard } from '../neighbours/helper-variables';
import { layOverCard, readSharedTable, writeGlobals } from './shared-variables';
import { protectUserFiles } from './user-files';

export const keptVariableTasks: TaskHandlers<
  'readSharedTable' | 'writeGlobals' | 'layOverCard' | 'handOverVariables' | 'listCardFiles'
> = {
  readSharedTable({ avatar }) {
    // First, so that somebody else's change is not taken for the one that follows.
    reportChatValues();
    return readSharedTable(avatar);
  },
  writeGlobals({ json }) {
    writeGlobals(json);
    reportChatValues();
  },
  layOverCard({ avatar, overlay }) {
    layOverCard(avatar, overlay);
    reportChatValues();
  },
  handOverVariables: ({ avatar, character, scripts }) => handOver(avatar, character, scripts),
  listCardFiles: ({ names }) => protectUserFiles('ember-cards', names),
};

export function watchKeptVariables(): void {
  watchHelperCard();
  watchRequests(['/api/settings/save'], async (body, request) => {
    // The host may have spent some seconds on compressing them.
    const asOf = Date.now() - (typeof body === 'string' ? 0 : 10_000);
    const response = await request();
    if (response.ok) report({ kind: 'settingsSaved', asOf });
    return response;
  });
}
