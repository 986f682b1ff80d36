// The handlers of all capabilities' tasks. A task without one fails type-checking here.

import type { Task } from './generated/protocol';
import { avatarTasks } from './host/avatars';
import { chatValueTasks } from './host/chat-values';
import { clipboardTasks } from './host/clipboard';
import { draftTasks } from './host/composer';
import { greetingTasks } from './host/greeting';
import { promptTasks } from './host/prompts';
import { turnTasks } from './host/turns';
import { variableTasks } from './host/variables';
import { downloadTasks } from './io/download';
import { networkTasks } from './io/fetch';
import { vendorFileTasks } from './io/vendor-files';
import type { TaskHandlers } from './runtime';

const handlers: TaskHandlers<Task['kind']> = {
  ...avatarTasks,
  ...chatValueTasks,
  ...clipboardTasks,
  ...downloadTasks,
  ...draftTasks,
  ...greetingTasks,
  ...networkTasks,
  ...promptTasks,
  ...turnTasks,
  ...variableTasks,
  ...vendorFileTasks,
};

export function performTask(task: Task): unknown {
  return (handlers[task.kind] as (task: Task) => unknown)(task);
}
