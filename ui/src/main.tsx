import { render } from "solid-js/web";
import "./styles/tokens.css";

render(() => <h1>Troupe</h1>, document.body);
