// The handlers of all capabilities' tasks. A task without one fails type-checking here.

import type { Task } from './generated/protocol';
import { avatarTasks } from './host/avatars';
import { scriptDataTasks } from './host/cards';
import { chatEditTasks } from './host/chat-edits';
import { chatValueTasks } from './host/chat-values';
import { clipboardTasks } from './host/clipboard';
import { draftTasks } from './host/composer';
import { greetingTasks } from './host/greeting';
import { lorebookTasks } from './host/lorebooks';
import { promptTextTasks } from './host/prompt-texts';
import { promptTasks } from './host/prompts';
import { sideRequestTasks } from './host/side-requests';
import { storyTasks } from './host/story';
import { storyTableTasks } from './host/story-tables';
import { turnTasks } from './host/turns';
import { variableTasks } from './host/variables';
import { downloadTasks } from './io/download';
import { networkTasks } from './io/fetch';
import { outsideCodeTasks } from './io/outside-code';
import { vendorFileTasks } from './io/vendor-files';
import type { TaskHandlers } from './runtime';
import { updateFaultTasks } from './ui/card-area';
import { scriptButtonTasks } from './ui/script-buttons';

const handlers: TaskHandlers<Task['kind']> = {
  ...avatarTasks,
  ...chatEditTasks,
  ...chatValueTasks,
  ...clipboardTasks,
  ...downloadTasks,
  ...draftTasks,
  ...greetingTasks,
  ...lorebookTasks,
  ...networkTasks,
  ...outsideCodeTasks,
  ...promptTasks,
  ...promptTextTasks,
  ...scriptButtonTasks,
  ...scriptDataTasks,
  ...storyTableTasks,
  ...storyTasks,
  ...sideRequestTasks,
  ...turnTasks,
  ...updateFaultTasks,
  ...variableTasks,
  ...vendorFileTasks,
};

export function performTask(task: Task): unknown {
  return (handlers[task.kind] as (task: Task) => unknown)(task);
}
