import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { render } from "solid-js/web";
import { connect } from "./api/connection";
import { dispatch } from "./state/host";
import { App } from "./workspace/App";
import { takeFromFragment } from "./workspace/fragment";

connect(takeFromFragment("link"), dispatch);
render(App, document.body);
