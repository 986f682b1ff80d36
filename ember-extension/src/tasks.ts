// The handlers of all capabilities' tasks. A task without one fails type-checking here.

import type { Task } from './generated/protocol';
import { avatarTasks } from './host/data/avatars';
import { branchTasks } from './host/chat/branches';
import { keptVariableTasks } from './host/data/kept-variables';
import { correctionTasks } from './host/chat/corrections';
import { bookkeepingTasks } from './host/prompt/bookkeeping';
import { chatEditTasks } from './host/chat/chat-edits';
import { chatValueTasks } from './host/chat/chat-values';
import { clipboardTasks } from './host/page/clipboard';
import { draftTasks } from './host/page/composer';
import { greetingTasks } from './host/chat/greeting';
import { lorebookTasks } from './host/data/lorebooks';
import { gateTasks } from './host/prompt/gate';
import { macroTasks } from './host/prompt/macros';
import { templateTasks } from './host/prompt/template-inputs';
import { promptTasks } from './host/prompt/prompts';
import { sideRequestTasks } from './host/prompt/side-requests';
import { stopButtonTasks } from './host/page/stop-button';
import { storyTasks } from './host/chat/story';
import { storyTableTasks } from './host/chat/story-tables';
import { turnTasks } from './host/chat/turns';
import { variableTasks } from './host/chat/variables';
import { downloadTasks } from './io/download';
import { networkTasks } from './io/fetch';
import { outsideCodeTasks } from './io/outside-code';
import { vendorFileTasks } from './io/vendor-files';
import { standInTasks } from './page/stand-in/tasks';
import type { TaskHandlers } from './runtime';
import { storyNoteTasks } from './ui/card-area';
import { changeTasks } from './ui/changes/lines';
import { scriptButtonTasks } from './ui/script-buttons';
import { templateListTasks } from './ui/inspector/templates';
import { templateNewsTasks } from './ui/template-news';
import { trackerTasks } from './ui/tracker';

const handlers: TaskHandlers<Task['kind']> = {
  ...avatarTasks,
  ...branchTasks,
  ...bookkeepingTasks,
  ...changeTasks,
  ...chatEditTasks,
  ...chatValueTasks,
  ...clipboardTasks,
  ...correctionTasks,
  ...downloadTasks,
  ...draftTasks,
  ...greetingTasks,
  ...keptVariableTasks,
  ...lorebookTasks,
  ...macroTasks,
  ...networkTasks,
  ...outsideCodeTasks,
  ...promptTasks,
  ...gateTasks,
  ...templateListTasks,
  ...templateNewsTasks,
  ...templateTasks,
  ...scriptButtonTasks,
  ...stopButtonTasks,
  ...standInTasks,
  ...storyTableTasks,
  ...storyTasks,
  ...sideRequestTasks,
  ...trackerTasks,
  ...turnTasks,
  ...storyNoteTasks,
  ...variableTasks,
  ...vendorFileTasks,
};

export function performTask(task: Task): unknown {
  return (handlers[task.kind] as (task: Task) => unknown)(task);
}
