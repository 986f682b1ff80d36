// Runs inside an app's frame, before the author's markup is parsed.

import { installApi } from './api';
import { installAvatars } from './avatars';
import { installConsole } from './console';
import { installGuards } from './guards';
import { installTavernHelper, adaptLibraries } from './tavern-helper';
import { installIndexedDb } from './indexed-db';
import { installInput } from './input';
import { installLoader } from './loader';
import { pauseForTailwind } from './loader/tailwind';
import { installLook } from './look';
import { installNetwork } from './network';
import { installPage } from './page';
import { installSize } from './size';
import { installStandIn } from './stand-in';
import { installDisplayed } from './stand-in/displayed';

pauseForTailwind();
installGuards();
installInput();
installConsole();
installLook();
installSize();
installApi();
installAvatars();
installNetwork();
installPage();
installTavernHelper();
installLoader();
installIndexedDb();
adaptLibraries();
installDisplayed();
installStandIn();
